"""`cmvfuse convert`."""

from typing import Annotated

import typer

from cmvfuse.cli import reading
from cmvfuse.formats.records import POLARITIES


def convert(
    file: reading.InputFile,
    output: reading.Output = None,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    labels: reading.Labels = None,
    classes: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Your own classes, from worst to best: 1,2,3,4,5."),
    ] = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Print how a file is read, as JSON Lines."""
    from cmvfuse.pipeline.ingest.readers import checked_texts
    from cmvfuse.pipeline.writers import line_of, write_lines

    scale = _checked(classes.split(",")) if classes else POLARITIES
    options = reading.read_options(
        encoding, columns, labels, skip_invalid, format, sheet, classes=scale
    )
    reading.protect_input(file, output)
    _, texts = checked_texts(file, options)
    write_lines(map(line_of, texts), output)


def _checked(classes: list[str]) -> tuple[str, ...]:
    from cmvfuse.settings import validate_settings

    return validate_settings({"ingest": {"classes": classes}}, "--classes").ingest.classes
