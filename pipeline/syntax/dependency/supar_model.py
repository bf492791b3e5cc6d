"""SuPar's own biaffine dependency models."""

from pathlib import Path

import torch
from supar.models import BiaffineDependencyModel
from supar.structs import DependencyCRF
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.syntax.released import ReleasedParser


def load_checkpoint(path: Path) -> ReleasedParser:
    return ReleasedParser(path, "biaffine-dependency", BiaffineDependencyModel, _decode)


def _decode(arcs: Tensor, labels: Tensor, lengths: list[int], names: list[str]) -> list[Row]:
    """The best projective trees, as SuPar's `predict` gives with `tree` and `proj`."""
    with torch.enable_grad():  # SuPar reads the best tree off a gradient.
        heads = DependencyCRF(arcs.cpu(), torch.tensor(lengths)).argmax
    # Label 0 marks the start of a sentence, and is no relation.
    relations = labels[..., 1:].argmax(-1).cpu().gather(-1, heads[..., None])[..., 0] + 1
    return [
        {"heads": row[1 : length + 1], "relations": [names[at] for at in ids[1 : length + 1]]}
        for row, ids, length in zip(heads.tolist(), relations.tolist(), lengths, strict=True)
    ]
