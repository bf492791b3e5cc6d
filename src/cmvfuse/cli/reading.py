"""The options of every command that reads a file of texts."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import POLARITIES

if TYPE_CHECKING:
    from cmvfuse.pipeline.ingest.readers import ReadOptions

FILE_HELP = "CSV, TSV, xlsx, JSON, JSON Lines, Parquet, XML or text; - for standard input."

InputFile = Annotated[Path, typer.Argument(metavar="FILE", help=FILE_HELP)]
Encoding = Annotated[str, typer.Option("--encoding", help="The file's encoding, such as cp1252.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="The column for text, aspect, polarity, id, start, end or ordinal. Repeatable.",
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="LABEL=POLARITY", help="What a label means: 0=negative. Repeatable."
    ),
]
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="List broken records and go on without them.")
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        help="The input's format, if its name misleads: csv, tsv, json, jsonl, parquet, xlsx, "
        "xml, three-line, triplets, acos, conll, fasttext, inline or text.",
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option("--sheet", help="The sheet of a workbook, or the list in a JSON object, to read."),
]
Pretokenized = Annotated[
    bool,
    typer.Option(
        "--pretokenized", help="Each text is one sentence, with spaces between its words."
    ),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write to a .jsonl, .json, .csv, .tsv or .parquet file."),
]


def read_options(
    encoding: str = "utf-8",
    columns: list[str] | None = None,
    labels: list[str] | None = None,
    skip_invalid: bool = False,
    format: str | None = None,
    sheet: str | None = None,
    *,
    pretokenized: bool = False,
    ignore_labels: bool = False,
    classes: tuple[str, ...] = POLARITIES,
) -> ReadOptions:
    from cmvfuse.pipeline.ingest.readers import ReadOptions

    return ReadOptions(
        encoding=encoding,
        columns=_pairs(columns, "--column text=Body"),
        labels=_pairs(labels, "--label 0=negative"),
        skip_invalid=skip_invalid,
        format=format,
        sheet=sheet,
        pretokenized=pretokenized,
        ignore_labels=ignore_labels,
        classes=classes,
    )


def protect_input(file: Path | None, output: Path | None) -> None:
    """Refuse to write over the input. No file, or `-`, is whatever standard input comes from."""
    if output is None or not output.is_file():
        return
    with suppress(OSError):  # A missing input is for the reader to report.
        source = os.fstat(sys.stdin.fileno()) if file is None or file == Path("-") else file.stat()
        if os.path.samestat(source, output.stat()):
            raise InputError(f"{output} is the input, which would be lost", "name another output.")


def _pairs(values: list[str] | None, example: str) -> dict[str, str]:
    pairs = {}
    for value in values or ():
        key, sign, meaning = value.partition("=")
        if not sign:
            raise SettingsError(f'"{value}" has no "="', f"write it as in `{example}`.")
        pairs[key.strip()] = meaning.strip()
    return pairs
