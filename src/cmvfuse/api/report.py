"""The way from texts to a report, which `cmvfuse report` and `cmvfuse.report` share."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

from cmvfuse.api.arguments import read_arguments, read_file
from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import POLARITIES, Row, Text
from cmvfuse.formats.results import Prediction
from cmvfuse.overview.dates import Order, Period
from cmvfuse.overview.groups import make_groupings
from cmvfuse.overview.summary import Summary
from cmvfuse.overview.writing import check_output, write_report
from cmvfuse.pipeline.ingest.readers.options import check_choice
from cmvfuse.system.progress import with_progress
from cmvfuse.themes import GivenThemes, Theme, read_themes, with_themes

UNTITLED = "Reviews"


class Request(NamedTuple):
    outputs: list[Path]
    by: list[str]
    themes: list[Theme] | None
    """Empty to find them. None finds them too, unless the predictions have theirs."""
    order: Order | None
    period: Period | None

    @classmethod
    def checked(
        cls, output: Any, by: Any, themes: GivenThemes | None, order: Any, period: Any
    ) -> Request:
        outputs = [Path(name) for name in _several(output, "output", str | os.PathLike)]
        if not outputs:
            raise SettingsError("there is no output", "name a file that ends in .html or .xlsx.")
        for out in outputs:
            check_output(out)
        if order is not None:
            check_choice(order, get_args(Order), "an order of dates")
        if period is not None:
            check_choice(period, get_args(Period), "a period")
        wanted = None if themes is None else read_themes(themes)
        return cls(outputs, _several(by or (), "by", str), wanted, order, period)


def _several(given: Any, name: str, kind: Any) -> list[Any]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, kind) else [given]
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"`{name}` is {given!r}", "pass a name, or a list of names.")
    return items


def make_report(
    texts: Iterable[Text | Prediction],
    predict: Callable[[], Iterable[Prediction]],
    request: Request,
    title: str,
    *,
    has_themes: bool = False,
) -> Summary:
    """`texts` are gone through for the groups first, so a fault in those costs no prediction."""
    groupings = make_groupings(texts, request.by, request.order, request.period)

    def themed() -> Iterator[Prediction]:
        yield from predict() if has_themes else with_themes(predict(), request.themes or [])

    listed = [theme.name for theme in request.themes or ()]
    return write_report(themed(), request.outputs, title, groupings, listed)


def report_on(given: Any, request: Request, model: Any, columns: Any, title: Any) -> list[Row]:
    """Here a string names a file, as it does for `evaluate`."""
    is_file = isinstance(given, str | Path)
    title = str(title or (Path(given).name if is_file else UNTITLED))
    if isinstance(given, Iterator):
        given = list(given)
    if isinstance(given, list) and given and all(isinstance(each, Prediction) for each in given):
        if model is not None or columns:
            raise InputError("these are predictions already", "leave out `model` and `columns`.")
        has_themes = request.themes is None and any(
            span.theme for each in given for span in (*each.aspects, *each.opinions)
        )
        return _counts(make_report(given, lambda: given, request, title, has_themes=has_themes))

    if is_file and any(
        out.exists() and Path(given).exists() and out.samefile(given) for out in request.outputs
    ):
        raise InputError(f"{given} is the input, which would be lost", "name another output.")
    texts = (
        read_file(Path(given), columns) if is_file else read_arguments(given, None, columns).texts
    )
    if not texts:
        raise InputError("there are no texts to report on")

    def predict() -> Iterator[Prediction]:
        from cmvfuse.api.predictor import Predictor

        predictor = Predictor(model)
        yield from with_progress("report", predictor.stream(texts), len(texts))
        predictor.report()

    return _counts(make_report(texts, predict, request, title))


def _counts(summary: Summary) -> list[Row]:
    counts = summary.whole.topics
    return [
        {"theme": theme, "reviews": counts[theme, None]}
        | {polarity: counts[theme, polarity] for polarity in POLARITIES}
        for theme in summary.themes
    ]
