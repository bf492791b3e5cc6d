"""`cmvfuse predict`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cmvfuse.cli import reading
from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text

if TYPE_CHECKING:
    from cmvfuse.api.predictor import Predictor
    from cmvfuse.pipeline.ingest.readers import ReadOptions
    from cmvfuse.themes import Theme

OptionalFile = Annotated[Path | None, typer.Argument(metavar="[FILE]", help=reading.FILE_HELP)]
GivenText = Annotated[str | None, typer.Option("--text", help="One review, in place of a file.")]
GivenAspects = Annotated[
    list[str] | None, typer.Option("--aspect", help="An aspect of --text. Repeatable.")
]
ModelFolder = Annotated[
    str | None, typer.Option("--model", help="A trained model's folder; by default the ready one.")
]
THEMES_HELP = (
    "Names separated by commas; a file of names, each perhaps with example words; or auto."
)
Extract = Annotated[bool, typer.Option(help="Find the aspects of each text that has none.")]
Cache = Annotated[bool, typer.Option(help="Keep these texts' parses in the sentence cache.")]


def predict(
    file: OptionalFile = None,
    text: GivenText = None,
    aspects: GivenAspects = None,
    model: ModelFolder = None,
    themes: Annotated[
        str | None, typer.Option(metavar="LIST", help=f"Give each verdict a theme. {THEMES_HELP}")
    ] = None,
    output: reading.Output = None,
    to: Annotated[
        str | None,
        typer.Option(
            help="The output's format: jsonl, json, csv, tsv or parquet; or doccano or "
            "label-studio, to correct the predictions there."
        ),
    ] = None,
    extract: Extract = True,
    cache: Cache = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Print each text with its aspects' polarities and probabilities, and its opinions."""
    import cmvfuse
    from cmvfuse.pipeline.writers import output_format, write_lines
    from cmvfuse.themes import read_themes

    output_format(output, to)
    wanted = None if themes is None else read_themes(themes)
    if themes:
        reading.protect_input(Path(themes), output)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = given_texts(file, text, aspects, options, output)
    write_lines(_lines(cmvfuse.load(model, cache=cache), texts, count, extract, wanted), output, to)


def given_texts(
    file: Path | None,
    text: str | None,
    aspects: list[str] | None,
    options: ReadOptions,
    output: Path | None,
) -> tuple[int, Iterable[Text]]:
    """The texts, which can be read again, and their number, checked before any model loads."""
    import sys

    from cmvfuse.pipeline.ingest.readers import checked_texts, make_text

    if text is not None:
        if file is not None:
            raise InputError("both a file and --text were given", "give one of them.")
        return 1, [make_text("1", text, aspects or [])]
    if aspects:
        raise InputError("--aspect belongs to --text", "put a file's aspects in an aspect column.")
    if file is None and sys.stdin.isatty():
        raise InputError("there is no text", "name a file, pass --text, or pipe reviews in.")
    reading.protect_input(file, output)
    return checked_texts(file or Path("-"), options)


def _lines(
    predictor: Predictor,
    texts: Iterable[Text],
    count: int,
    extract: bool,
    themes: list[Theme] | None,
) -> Iterator[dict[str, Any]]:
    from cmvfuse.pipeline.writers import predicted_line
    from cmvfuse.system.progress import note, with_progress
    from cmvfuse.themes import with_themes

    bare = 0
    predictions = predictor.stream(texts, extract=extract, early=themes is None)
    predictions = with_progress("predict", predictions, count)
    if themes is not None:
        predictions = with_themes(predictions, themes)
    for text, prediction in zip(texts, predictions, strict=True):
        bare += not (prediction.aspects or prediction.opinions or prediction.other_language)
        yield predicted_line(
            prediction, group=text.group, language=predictor.english_only, themes=themes is not None
        )
    predictor.report()
    if bare:
        why = "none was found" if extract and predictor.finds_aspects else "none was looked for"
        note(
            f"{bare} of {count} texts have no aspect: none was given, and {why}. "
            "Give aspects in an `aspect` column, or with --aspect."
        )
