"""The way from texts to a report, which `cmvfuse report` and `cmvfuse.report` share."""

import os
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, get_args

from cmvfuse.api.arguments import read_arguments, unlabelled_options
from cmvfuse.api.bulk import Job, predicting
from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import POLARITIES, Row, Text
from cmvfuse.formats.results import Prediction
from cmvfuse.overview.dates import Order, Period
from cmvfuse.overview.groups import Grouping, make_groupings
from cmvfuse.overview.summary import Summary
from cmvfuse.overview.writing import check_output, write_report
from cmvfuse.pipeline.ingest.readers.options import check_choice
from cmvfuse.pipeline.ingest.readers.several import checked_parts, list_parts
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.system.progress import note
from cmvfuse.themes import GivenThemes, Theme, read_themes, with_themes

_UNTITLED = "Reviews"


class Request(NamedTuple):
    outputs: list[Path]
    by: list[str]
    themes: list[Theme] | None
    """Empty to find them. None finds them too, unless the predictions have theirs."""
    order: Order | None
    period: Period | None
    title: str

    @classmethod
    def checked(
        cls, output: Any, by: Any, themes: GivenThemes | None, order: Any, period: Any, title: Any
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
        return cls(outputs, _several(by or (), "by", str), wanted, order, period, str(title or ""))

    def about(self, files: list[Path]) -> Request:
        """With a title from the files' names, unless it has one."""
        name = "" if files[0] == Path("-") else files[0].absolute().name
        others = f" and {len(files) - 1:,} more" if files[1:] else ""
        return self._replace(title=self.title or name + others)


def _several(given: Any, name: str, kind: Any) -> list[Any]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, kind) else [given]
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"`{name}` is {given!r}", "pass a name, or a list of names.")
    return items


def report_on_texts(texts: Iterable[Text], count: int, job: Job, request: Request) -> Summary:
    """The groups are settled first, so that a fault in them costs no prediction."""
    groupings = make_groupings(texts, request.by, request.order, request.period)
    with predicting(texts, count, job, label="report", output=request.outputs[0]) as predictions:
        summary = _write(_themed(predictions, request), groupings, request)
    if not summary.outcomes["verdicts"] and not job.finds_aspects():
        note("This model was not trained to find aspects. Give them in an `aspect` column.")
    return summary


def report_on(given: Any, request: Request, model: Any, columns: Any) -> list[Row]:
    """Here a string names a file, as it does for `evaluate`."""
    if isinstance(given, str | os.PathLike):
        given = [Path(given)]
    elif isinstance(given, Iterator | tuple):
        given = list(given)
    if _is_list_of(given, Prediction):
        if model is not None or columns:
            raise InputError("these are predictions already", "leave out `model` and `columns`.")
        return _counts(_report_on_predictions(given, request))

    texts: Spool[Text] | list[Text]
    if _is_list_of(given, Path):
        parts = list_parts(given)
        for part, out in product(parts, request.outputs):
            if out.exists() and part.path.exists() and out.samefile(part.path):
                raise InputError(f"{out} is the input, which would be lost", "name another output.")
        texts, request = checked_parts(parts, unlabelled_options(columns)), request.about(given)
    elif not (texts := read_arguments(given, None, columns).texts):
        raise InputError("there are no texts to report on")
    return _counts(report_on_texts(texts, len(texts), Job(model), request))


def _is_list_of(given: Any, kind: type) -> bool:
    return isinstance(given, list) and bool(given) and all(isinstance(each, kind) for each in given)


def _report_on_predictions(predictions: list[Prediction], request: Request) -> Summary:
    groupings = make_groupings(predictions, request.by, request.order, request.period)
    spans = (spans for each in predictions for spans in (each.aspects, each.opinions))
    if request.themes is None and any(span.theme for own in spans for span in own):
        return _write(predictions, groupings, request)
    return _write(_themed(predictions, request), groupings, request)


def _themed(predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
    """A generator, so that the outputs are opened before the first text is predicted."""
    yield from with_themes(predictions, request.themes or [])


def _write(themed: Iterable[Prediction], groupings: list[Grouping], request: Request) -> Summary:
    listed = [theme.name for theme in request.themes or ()]
    return write_report(themed, request.outputs, request.title or _UNTITLED, groupings, listed)


def _counts(summary: Summary) -> list[Row]:
    counts = summary.whole.topics
    return [
        {"theme": theme, "reviews": counts[theme, None]}
        | {polarity: counts[theme, polarity] for polarity in POLARITIES}
        for theme in summary.themes
    ]
