"""Aspect-based sentiment analysis by CMV-Fuse."""

from pathlib import Path
from typing import TYPE_CHECKING

from cmvfuse.errors import CmvfuseError
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.system.process import undoing_import_effects

if TYPE_CHECKING:
    from cmvfuse.api import Predictor

__all__ = ["AspectPrediction", "CmvfuseError", "OpinionPrediction", "Prediction", "load"]


def load(
    model: str | Path | None = None, *, device: str | None = None, cache: bool = False
) -> "Predictor":
    """Load a model for prediction.

    Args:
        model: a trained model's folder; by default, the ready model.
        device: such as "cpu" or "cuda"; by default, a GPU if there is one.
        cache: read and write the sentence cache, which then holds your texts' parses.
    """
    with undoing_import_effects():
        from cmvfuse.api import Predictor  # Imports torch, which `cmvfuse --help` does not need.

        return Predictor(model, device=device, cache=cache)
