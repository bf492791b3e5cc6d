"""Phrases as unit vectors, by MiniLM."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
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
        # A row that is not copied would keep its whole batch in memory.
        self._known.update(zip(new, map(np.copy, embed(new)), strict=True))
        vectors = np.zeros((len(phrases), WIDTH), np.float32)
        for place, phrase in enumerate(phrases):
            vectors[place] = self._known[phrase]
            self._known.move_to_end(phrase)
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return vectors


def embed(phrases: Sequence[str]) -> np.ndarray:
    import torch

    tokenizer, encoder = _load()
    vectors = np.zeros((len(phrases), WIDTH), np.float32)
    order = sorted(range(len(phrases)), key=lambda index: len(phrases[index]))
    for first in range(0, len(order), _BATCH):
        places = order[first : first + _BATCH]
        pieces = tokenizer(
            [phrases[place] for place in places],
            padding=True,
            truncation=True,
            max_length=_MAX_PIECES,
            return_tensors="pt",
        )
        with torch.inference_mode():
            states = encoder(**pieces).last_hidden_state * pieces["attention_mask"][..., None]
        vectors[places] = torch.nn.functional.normalize(states.sum(dim=1)).numpy()
    return vectors


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoModel

    from cmvfuse.nn.pretrained import load_tokenizer, load_transformer

    return load_tokenizer(ENCODER), load_transformer(AutoModel, ENCODER).eval()
