"""A vector for each word, from a BERT or a RoBERTa."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.nn.bert import load_bert
from cmvfuse.nn.hardware import send
from cmvfuse.pipeline.biaffine.pieces import SHAPES


class ParserEncoder(nn.Module):
    """The mean of a word's pieces. Letter case and word boundaries are added to the input."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.transformer = load_bert(name)
        self.width: int = self.transformer.config.hidden_size
        self.shapes = nn.Parameter(torch.zeros(SHAPES, self.width))

    def forward(self, sentences: Sequence[np.ndarray]) -> Tensor:
        """Encode `WordSplitter`'s sentences: (all their words, [CLS]s and [SEP]s, width)."""
        columns, device = np.vstack(sentences), self.shapes.device
        ids, shapes, _ = send(columns, device).T
        added = functional.embedding(shapes, self.shapes)
        states = self.transformer(ids, [len(pieces) for pieces in sentences], added=added)
        first_pieces = send(np.flatnonzero(np.diff(columns[:, 2], prepend=-1)), device)
        every_piece = torch.arange(len(ids), device=device)
        means = functional.embedding_bag(every_piece, states.float(), first_pieces, mode="mean")
        return means.to(states.dtype)


def by_sentence(states: Tensor, lengths: Tensor) -> Tensor:
    """`ParserEncoder`'s states for sentences of `lengths` words, as (batch, words + 2, width).

    A short sentence's [SEP] is repeated as padding.
    """
    ends = (lengths + 2).cumsum(0)[:, None]
    places = ends - (lengths[:, None] + 2) + torch.arange(int(lengths.max()) + 2)
    return functional.embedding(places.minimum(ends - 1).to(states.device), states)
