"""Constituency trees from word vectors."""

from collections.abc import Sequence
from itertools import islice

import torch
from supar.structs import ConstituencyCRF
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.scorer import PairScorer
from cmvfuse.pipeline.syntax.constituency.binary import phrases


class SpanScorer(PairScorer):
    """Pairs are (start, end). A position is the gap between two words, and sees both."""

    def __init__(self, width: int, labels: Sequence[str], dropout: float = 0) -> None:
        super().__init__(2 * width, labels, dropout)

    def positions(self, states: Tensor) -> Tensor:
        return torch.cat([states[:, :-1], states[:, 1:]], dim=-1)

    def allowed(self, left: Tensor, right: Tensor) -> Tensor:
        return left < right

    def decode(self, positions: Tensor, lengths: list[int]) -> list[Row]:
        counts = torch.tensor(lengths)
        pairs = best_spans(self(positions, counts.to(positions.device)).cpu(), counts)
        return tree_rows(pairs, self.best_labels(positions, pairs), lengths)


def best_spans(scores: Tensor, lengths: Tensor) -> Tensor:
    """CKY's best binary trees, as (3, spans): sentence, start, end, in pre-order."""
    with torch.enable_grad():  # SuPar reads the best tree off a gradient.
        (chosen,) = torch.autograd.grad(ConstituencyCRF(scores, lengths).max.sum(), scores)
    pairs = chosen.flip(-1).nonzero().T
    pairs[2] = scores.shape[-1] - 1 - pairs[2]
    return pairs


def tree_rows(pairs: Tensor, labels: list[str], lengths: list[int]) -> list[Row]:
    """The stage's columns, from `best_spans` and a label for each."""
    spans = zip(*pairs[1:].tolist(), labels, strict=True)
    return [{"constituents": phrases(islice(spans, 2 * length - 1))} for length in lengths]
