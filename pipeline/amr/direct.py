"""The `direct` AMR backend: labelled word edges from one encoder pass, with no graph to align."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.folder import load_parser
from cmvfuse.pipeline.biaffine.scorer import PairScorer
from cmvfuse.pipeline.runner.task import Parser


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


def load_direct(folder: Path) -> Parser:
    return load_parser(folder, EdgeScorer)
