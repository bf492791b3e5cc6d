"""`cmvfuse report`."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.cli import predict, reading


def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=predict.FILES_HELP)],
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
        str | None,
        typer.Option(metavar="UNIT", help="Count a trend by day, week, month, quarter or year."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    model: predict.ModelFolder = None,
    cache: predict.Cache = False,
    engine: predict.Engine = "local",
    workers: predict.Workers = 0,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Write a page or a workbook of what people praise and complain about, with their words."""
    from cmvfuse.api.bulk import Job
    from cmvfuse.api.report import Request, report_on_texts
    from cmvfuse.overview import wording
    from cmvfuse.system.progress import note

    request = Request.checked(outputs, by, themes, dates, period, title).about(files)
    job = Job(model, cache=cache, engine=engine, workers=workers)
    for output in outputs:
        reading.protect_input(Path(themes), output)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = predict.given_texts(files, None, None, options, *outputs)
    summary = report_on_texts(texts, count, job, request)
    note(f"Wrote {' and '.join(map(str, outputs))}. {wording.outcomes(summary)}")
