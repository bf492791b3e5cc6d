"""Biaffine scores for pairs of positions: arcs, spans and AMR edges."""

from collections.abc import Sequence

import torch
from supar.modules import MLP, Biaffine
from torch import Tensor, nn

from cmvfuse.formats.records import Row

IMPOSSIBLE = -1e4

_PAIR_WIDTH, _LABEL_WIDTH = 256, 64
_DISTANCES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 24, 32)


class PairScorer(nn.Module):
    """The head of SuPar's biaffine and CRF models (Dozat and Manning 2017; Zhang et al. 2020).

    It departs from them twice. A pair's score has a term for its distance, which a shallow encoder
    tracks poorly; and labels are scored only for the pairs that are asked for.
    """

    def __init__(self, width: int, labels: Sequence[str], dropout: float = 0) -> None:
        super().__init__()
        self.labels = list(labels)
        self.pair_left = MLP(width, _PAIR_WIDTH, dropout)
        self.pair_right = MLP(width, _PAIR_WIDTH, dropout)
        self.pair = Biaffine(_PAIR_WIDTH, scale=0.25, bias_x=True, bias_y=False)
        self.distance = nn.Linear(_PAIR_WIDTH, 2 * len(_DISTANCES) + 1)
        self.label_left = MLP(width, _LABEL_WIDTH, dropout / 2)
        self.label_right = MLP(width, _LABEL_WIDTH, dropout / 2)
        self.label = Biaffine(_LABEL_WIDTH, len(labels), bias_x=True, bias_y=True)
        self.bounds: Tensor
        self.register_buffer("bounds", torch.tensor(_DISTANCES), persistent=False)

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
        scores = self.pair(hidden.float(), self.pair_right(positions).float())
        scores = scores + self.distance(hidden).gather(-1, buckets.expand_as(scores))
        inside = torch.maximum(left, right) <= lengths.to(index)[:, None, None]
        return scores.masked_fill(~(inside & self.allowed(left, right)), IMPOSSIBLE)

    def label_scores(self, positions: Tensor, pairs: Tensor) -> Tensor:
        """Score the labels of `pairs`, (3, pairs): sentence, left, right. Gives (pairs, labels)."""
        offsets = pairs[0] * positions.shape[1]
        left, right = (
            nn.functional.pad(side(positions).flatten(0, 1), (0, 1), value=1).index_select(0, at)
            for side, at in (
                (self.label_left, offsets + pairs[1]),
                (self.label_right, offsets + pairs[2]),
            )
        )
        weight = self.label.weight
        halfway = nn.functional.linear(right, weight.flatten(0, 1)).unflatten(1, weight.shape[:2])
        return (halfway * left[:, None]).sum(-1)

    def best_labels(self, positions: Tensor, pairs: Tensor) -> list[str]:
        scores = self.label_scores(positions, pairs.to(positions.device))
        return [self.labels[index] for index in scores.argmax(-1).tolist()]
