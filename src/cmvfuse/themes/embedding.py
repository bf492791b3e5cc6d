"""Phrases as unit vectors, by MiniLM."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384

_BATCH = 256
_MAX_PIECES = 48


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
