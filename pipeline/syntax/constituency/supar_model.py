"""SuPar's own CRF constituency models."""

from pathlib import Path

import torch
from supar.models import CRFConstituencyModel
from supar.structs import ConstituencyCRF
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.syntax.constituency.scorer import best_spans, tree_rows
from cmvfuse.pipeline.syntax.released import ReleasedParser


def load_checkpoint(path: Path) -> ReleasedParser:
    return ReleasedParser(path, "crf-constituency", CRFConstituencyModel, _decode)


def _decode(spans: Tensor, labels: Tensor, lengths: list[int], names: list[str]) -> list[Row]:
    """The trees with the most expected spans, as SuPar's `predict` gives."""
    counts = torch.tensor(lengths)
    with torch.enable_grad():
        marginals = ConstituencyCRF(spans.cpu(), counts).marginals.detach()
    pairs = best_spans(marginals, counts)
    chosen = labels[tuple(pairs.to(labels.device))].argmax(-1)
    return tree_rows(pairs, [names[at] for at in chosen.tolist()], lengths)
