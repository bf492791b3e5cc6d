"""Phrases as unit vectors, by MiniLM."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from itertools import batched
from typing import Any

import numpy as np

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384

_BATCH = 64
_MAX_PIECES = 48
_REMEMBERED = 20_000
"""Phrases, at 1.7 kB each."""


class Embedder:
    """Embeds a phrase once, as long as it stays among those most recently asked for."""

    def __init__(self) -> None:
        self._known: OrderedDict[str, np.ndarray] = OrderedDict()

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._known]
        if new:  # A row that is not copied would keep its whole batch in memory.
            self._known.update(zip(new, map(np.copy, embed(new)), strict=True))
        vectors = np.zeros((len(phrases), WIDTH), np.float32)
        for place, phrase in enumerate(phrases):
            vectors[place] = self._known[phrase]
            self._known.move_to_end(phrase)
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return vectors


def embed(phrases: Sequence[str]) -> np.ndarray:
    """(phrases, width). Always on the CPU and in fp32, so that machines agree on the themes."""
    import torch

    from cmvfuse.nn.lanes import map_in_lanes

    tokenizer, encoder = _load()
    pieces = [each.ids for each in tokenizer.encode_batch(list(phrases))]

    def encode(places: Sequence[int]) -> np.ndarray:
        lengths = [len(pieces[place]) for place in places]
        states = encoder(torch.tensor([id for place in places for id in pieces[place]]), lengths)
        return np.add.reduceat(states.numpy(), np.cumsum([0, *lengths[:-1]]))

    order = sorted(range(len(pieces)), key=lambda place: len(pieces[place]))
    batches = list(batched(order, _BATCH, strict=False))
    sums = np.zeros((len(phrases), WIDTH), np.float32)
    for places, part in zip(
        batches, map_in_lanes(encode, batches, torch.device("cpu")), strict=True
    ):
        sums[list(places)] = part
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def _load() -> tuple[Any, Any]:
    from cmvfuse.nn.bert import load_bert
    from cmvfuse.nn.tokenizer import load_tokenizer_quickly

    tokenizer = load_tokenizer_quickly(ENCODER).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_PIECES)
    return tokenizer, load_bert(ENCODER)
