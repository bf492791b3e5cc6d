"""Biaffine scores for pairs of positions: arcs, spans and AMR edges."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from cmvfuse.formats.records import Row

IMPOSSIBLE = -1e4

_PAIR_WIDTH, _LABEL_WIDTH = 256, 64
_DISTANCES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 24, 32)


class Mlp(nn.Module):
    """One leaky layer. Its dropout takes the same units from every position of a sentence."""

    def __init__(self, width: int, narrow: int, dropout: float) -> None:
        super().__init__()
        self.linear, self.dropout = nn.Linear(width, narrow), dropout

    def forward(self, states: Tensor) -> Tensor:
        states = nn.functional.leaky_relu(self.linear(states), 0.1)
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.dropout)


class Biaffine(nn.Module):
    """Holds a matrix for each outcome, whose last row, and perhaps last column, are biases."""

    def __init__(self, outcomes: int, rows: int, columns: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(outcomes, rows, columns))


class PairScorer(nn.Module):
    """The head of SuPar's biaffine and CRF models (Dozat and Manning 2017; Zhang et al. 2020).

    It departs from them twice. A pair's score has a term for its distance, which a shallow encoder
    tracks poorly; and labels are scored only for the pairs that are asked for.
    """

    def __init__(self, width: int, labels: Sequence[str], dropout: float = 0) -> None:
        super().__init__()
        self.labels = list(labels)
        self.pair_left = Mlp(width, _PAIR_WIDTH, dropout)
        self.pair_right = Mlp(width, _PAIR_WIDTH, dropout)
        self.pair = Biaffine(1, _PAIR_WIDTH + 1, _PAIR_WIDTH)
        self.distance = nn.Linear(_PAIR_WIDTH, 2 * len(_DISTANCES) + 1)
        self.label_left = Mlp(width, _LABEL_WIDTH, dropout / 2)
        self.label_right = Mlp(width, _LABEL_WIDTH, dropout / 2)
        self.label = Biaffine(len(labels), _LABEL_WIDTH + 1, _LABEL_WIDTH + 1)
        self.bounds: Tensor
        self.register_buffer("bounds", torch.tensor(_DISTANCES), persistent=False)

    def initialise(self) -> Self:
        """For training. A parser that is loaded has no need of these slow draws."""
        for side in self.children():
            if isinstance(side, Mlp):
                nn.init.orthogonal_(side.linear.weight)
                nn.init.zeros_(side.linear.bias)
        return self

    def positions(self, states: Tensor) -> Tensor:
        """What is paired, from a `ParserEncoder`'s states: (batch, words + 1, width)."""
        return states[:, :-1].contiguous()  # Else linear layers are slow, and round by the batch.

    def allowed(self, left: Tensor, right: Tensor) -> Tensor:
        """Which positions may form a pair."""
        raise NotImplementedError

    def decode(self, positions: Tensor, lengths: list[int]) -> list[Row]:
        """The stage's columns for sentences of `lengths` words."""
        raise NotImplementedError

    def forward(self, positions: Tensor, lengths: Tensor) -> Tensor:
        """Score every pair: (batch, left, right), `IMPOSSIBLE` where there can be none."""
        index = torch.arange(positions.shape[1], device=positions.device)
        left, right = index[:, None], index[None, :]
        steps = torch.bucketize((right - left).abs(), self.bounds, right=True)
        buckets = len(_DISTANCES) + steps * (right - left).sign()
        hidden = self.pair_left(positions)
        (matrix,) = self.pair.weight
        halfway = hidden.float() @ matrix[:-1] + matrix[-1]
        scores = halfway @ self.pair_right(positions).float().mT / _PAIR_WIDTH**0.25
        scores = scores + self.distance(hidden).gather(-1, buckets.expand_as(scores))
        inside = torch.maximum(left, right) <= lengths.to(index)[:, None, None]
        return scores.masked_fill(~(inside & self.allowed(left, right)), IMPOSSIBLE)

    def label_scores(self, positions: Tensor, pairs: Tensor) -> Tensor:
        """Score the labels of `pairs`, (3, pairs): sentence, left, right. Gives (pairs, labels)."""
        offsets = pairs[0] * positions.shape[1]
        left, right = (
            _with_one(side(positions).flatten(0, 1)).index_select(0, at)
            for side, at in (
                (self.label_left, offsets + pairs[1]),
                (self.label_right, offsets + pairs[2]),
            )
        )
        return (self._halfway(right) * left[:, None]).sum(-1)

    def best_labels(self, positions: Tensor, pairs: Tensor) -> list[str]:
        """The best of `label_scores`. Pairs share their ends, so each end is worked on once."""
        rows, lefts, rights = pairs.to(positions.device)
        flat, offsets = positions.flatten(0, 1), rows * positions.shape[1]
        (lefts, to_left), (rights, to_right) = (
            (offsets + ends).unique(return_inverse=True) for ends in (lefts, rights)
        )
        left = _with_one(self.label_left(flat[lefts])).index_select(0, to_left)
        halfway = self._halfway(_with_one(self.label_right(flat[rights])))
        scores = halfway.index_select(0, to_right).mul_(left[:, None]).sum(-1)
        return [self.labels[index] for index in scores.argmax(-1).tolist()]

    def _halfway(self, right: Tensor) -> Tensor:
        weight = self.label.weight
        return nn.functional.linear(right, weight.flatten(0, 1)).unflatten(1, weight.shape[:2])


def _with_one(states: Tensor) -> Tensor:
    return nn.functional.pad(states, (0, 1), value=1)
