"""The three heads on a `PairScorer`: dependency arcs, constituent spans and AMR edges."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.binary_trees import phrases
from cmvfuse.pipeline.biaffine.eisner import projective_heads
from cmvfuse.pipeline.biaffine.scorer import PairScorer


class ArcScorer(PairScorer):
    """Pairs are (dependent, head). Position 0 is the root."""

    def allowed(self, left: Tensor, right: Tensor) -> Tensor:
        return (left > 0) & (left != right)

    def decode(self, positions: Tensor, lengths: list[int]) -> list[Row]:
        counts = torch.tensor(lengths)
        heads = best_heads(self(positions, counts.to(positions.device)).cpu(), counts)
        sentences, words = _is_word(heads, counts).nonzero().T
        pairs = torch.stack([sentences, words, heads[sentences, words]])
        relations = iter(self.best_labels(positions, pairs))
        return [
            {"heads": row[1 : length + 1], "relations": [next(relations) for _ in range(length)]}
            for row, length in zip(heads.tolist(), lengths, strict=True)
        ]


def best_heads(scores: Tensor, lengths: Tensor) -> Tensor:
    """Each word's best head where those form a tree, else Eisner's best projective tree.

    `scores` is (batch, dependent, head). The result is 0 for the root itself and for padding.
    """
    heads = scores.argmax(-1)
    is_word = _is_word(heads, lengths)
    heads *= is_word
    ancestors = heads
    for _ in range(heads.shape[1].bit_length()):  # Each round doubles the distance climbed.
        ancestors = ancestors.gather(1, ancestors)
    no_tree = ancestors.any(-1) | (((heads == 0) & is_word).sum(-1) != 1)
    if no_tree.any():
        size = int(lengths[no_tree].max()) + 1
        charts = scores[no_tree, :size, :size].detach().numpy()
        heads[no_tree, :size] = torch.from_numpy(
            projective_heads(charts, lengths[no_tree].tolist())
        )
    return heads


def _is_word(heads: Tensor, lengths: Tensor) -> Tensor:
    index = torch.arange(heads.shape[1])
    return (index > 0) & (index <= lengths[:, None])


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
    """CKY's best binary trees, as (3, spans): sentence, start, end, in pre-order.

    SuPar's decoder gives the same trees, but takes several times as long over its gradient.
    """
    charts, size = scores.detach().numpy(), scores.shape[1]
    # The best subtree's score by width and either end, so that a span's splits are two slices.
    by_start, by_end = np.zeros((2, size, size, len(charts)), charts.dtype)
    left_widths = np.ones(by_start.shape, np.int16)
    for width in range(1, size):
        best = charts.diagonal(width, 1, 2).T
        if width > 1:
            splits = by_start[1:width, :-width] + by_end[width - 1 : 0 : -1, width:]
            left_widths[width, :-width] += splits.argmax(0)
            best = best + splits.max(0)
        by_start[width, :-width] = by_end[width, width:] = best
    spans = []
    for row, length in enumerate(lengths.tolist()):
        waiting = [(0, length)]
        while waiting:
            start, end = waiting.pop()
            spans.append((row, start, end))
            if end - start > 1:
                cut = start + left_widths.item(end - start, start, row)
                waiting += (cut, end), (start, cut)
    return torch.from_numpy(np.array(spans).T)


def tree_rows(pairs: Tensor, labels: list[str], lengths: list[int]) -> list[Row]:
    """The stage's columns, from `best_spans` and a label for each."""
    spans = zip(*pairs[1:].tolist(), labels, strict=True)
    return [{"constituents": phrases(islice(spans, 2 * length - 1))} for length in lengths]


class EdgeScorer(PairScorer):
    """Pairs are (source, target), from 1, and labels are canonical roles.

    Two words have one of three outcomes: no edge, which scores 0, or an edge either way.
    """

    def __init__(self, width: int, labels: Sequence[str], dropout: float = 0) -> None:
        super().__init__(width, labels, dropout)
        self.threshold = torch.nn.Parameter(torch.tensor(0.5))
        """The probability above which two words are joined. It is set on validation data."""

    def allowed(self, left: Tensor, right: Tensor) -> Tensor:
        return (left > 0) & (right > 0) & (left != right)

    def decode(self, positions: Tensor, lengths: list[int]) -> list[Row]:
        scores = self(positions, torch.tensor(lengths, device=positions.device))
        joined = torch.logaddexp(scores, scores.mT).sigmoid() > self.threshold
        forward = (scores > scores.mT) | (scores == scores.mT).triu()
        pairs = (joined & forward).nonzero().T
        rows: list[Row] = [{"amr": None, "amr_edges": []} for _ in lengths]
        roles = self.best_labels(positions, pairs)
        for (row, source, target), role in zip(pairs.T.tolist(), roles, strict=True):
            edge = {"source": source - 1, "role": role, "target": target - 1}
            rows[row]["amr_edges"].append(edge)
        return rows


HEADS: dict[str, type[PairScorer]] = {
    "dependency": ArcScorer,
    "constituency": SpanScorer,
    "amr_direct": EdgeScorer,
}
