"""`cmvfuse report`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.cli import predict, reading
from cmvfuse.formats.results import Prediction


def report(
    file: reading.InputFile,
    outputs: Annotated[
        list[Path],
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The .html page or .xlsx workbook to write. Repeatable.",
        ),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Compare this column's groups, or show its trend. Repeatable."
        ),
    ] = None,
    themes: Annotated[str, typer.Option(metavar="LIST", help=predict.THEMES_HELP)] = "auto",
    dates: Annotated[
        str | None,
        typer.Option(metavar="ORDER", help="day-first, month-first or year-first, if in doubt."),
    ] = None,
    period: Annotated[
        str | None, typer.Option(help="Count a trend by day, week, month, quarter or year.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    model: predict.ModelFolder = None,
    cache: predict.Cache = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Write a page or a workbook of what people praise and complain about, with their words."""
    import cmvfuse
    from cmvfuse.api.report import UNTITLED, Request, make_report
    from cmvfuse.overview import wording
    from cmvfuse.pipeline.ingest.readers import checked_texts
    from cmvfuse.system.progress import note, with_progress

    request = Request.checked(outputs, by, themes, dates, period)
    for output in outputs:
        reading.protect_input(file, output)
        reading.protect_input(Path(themes), output)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = checked_texts(file, options)

    def predictions() -> Iterator[Prediction]:
        predictor = cmvfuse.load(model, cache=cache)
        yield from with_progress("report", predictor.stream(texts), count)
        predictor.report()

    title = title or (UNTITLED if file == Path("-") else file.name)
    summary = make_report(texts, predictions, request, title)
    note(f"Wrote {' and '.join(map(str, outputs))}. {wording.outcomes(summary)}")
