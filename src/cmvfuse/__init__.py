"""Aspect-based sentiment analysis by CMV-Fuse.

Each call imports what it needs, since `cmvfuse --help` must not wait for torch.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cmvfuse.errors import CmvfuseError
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.system.process import undoing_import_effects

if TYPE_CHECKING:
    from cmvfuse.api.predictor import Predictor

__all__ = [
    "AspectPrediction",
    "CmvfuseError",
    "OpinionPrediction",
    "Prediction",
    "analyze",
    "evaluate",
    "load",
    "open_shards",
    "report",
]


def load(
    model: str | Path | None = None, *, device: str | None = None, cache: bool = False
) -> Predictor:
    """Load a model for prediction.

    Args:
        model: a trained model's folder; by default, the ready model.
        device: such as "cpu" or "cuda"; by default, a GPU if there is one.
        cache: read and write the sentence cache, which then holds your texts' parses.
    """
    with undoing_import_effects():
        from cmvfuse.api.arguments import check_device
        from cmvfuse.api.predictor import Predictor

        check_device(device)
        return Predictor(model, device=device, cache=cache)


def report(
    texts: Any,
    output: str | Path | Sequence[str | Path],
    *,
    by: str | Sequence[str] = (),
    themes: Any = None,
    model: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    period: str | None = None,
    title: str | None = None,
) -> list[dict[str, Any]]:
    """Write what `cmvfuse report` writes, and return each theme's counts of reviews.

    Args:
        texts: a file's path, or a list of `Path`s; texts, as for `predict`; or its result.
        output: an .html or .xlsx file, or one of each.
        by: columns whose groups to compare.
        themes: as for `predict`. By default they are found, unless the predictions have them.
        model: as for `load`.
        columns: the column that plays a role, as in `{"text": "Body"}`.
        dates: "day-first", "month-first" or "year-first", if the dates do not show it.
        period: what a trend is counted in: "day", "week", "month", "quarter" or "year".
        title: by default, the name of the file.
    """
    with undoing_import_effects():
        from cmvfuse.api.report import Request, report_on

        request = Request.checked(output, by, themes, dates, period, title)
        return report_on(texts, request, model, columns)


def evaluate(
    texts: Any,
    models: str | Path | Sequence[str | Path] = "ready",
    *,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[Any, str] | None = None,
) -> list[dict[str, Any]]:
    """Score each model on labelled texts, as `cmvfuse evaluate --json` does.

    Args:
        texts: the path of a file, or rows such as a data frame's.
        models: "ready" or a trained model's folder, or several to compare.
        columns: the column that plays a role, as in `{"text": "Body"}`.
        labels: what your labels mean, as in `{0: "negative", 1: "positive"}`.
    """
    with undoing_import_effects():
        from cmvfuse.api.arguments import read_labelled
        from cmvfuse.api.evaluation import evaluate_models

        named: Any = models if isinstance(models, list | tuple) else [models]
        return evaluate_models(partial(read_labelled, texts, columns, labels), named)


def analyze(
    texts: Any, *, columns: Mapping[str, str] | None = None, amr_backend: str | None = None
) -> list[dict[str, Any]]:
    """Each sentence's parses, as `cmvfuse analyze` prints them. `texts` are as for `predict`."""
    with undoing_import_effects():
        from cmvfuse.api.arguments import read_arguments
        from cmvfuse.api.parses import make_analyzer, parses_of

        given = read_arguments(texts, columns=columns)
        analyzer = make_analyzer(amr_backend, cache=False)
        parses = list(parses_of(analyzer, given.texts))
        analyzer.report_failures()
        return parses


def open_shards(
    split: str = "train", folder: str | Path = "data/features", *, constituency_layers: int = 3
) -> Any:
    """A split's sentences as a `datasets.Dataset`, with the dense matrices of Eq 1 to 3."""
    with undoing_import_effects():
        from cmvfuse.api.matrices import open_with_matrices

        return open_with_matrices(folder, split, constituency_layers)
