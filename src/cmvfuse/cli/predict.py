"""`cmvfuse predict`."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cmvfuse.cli import reading
from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text
from cmvfuse.formats.results import Prediction

if TYPE_CHECKING:
    from cmvfuse.api.bulk import Job
    from cmvfuse.pipeline.ingest.readers import ReadOptions
    from cmvfuse.themes import Theme

OptionalFile = Annotated[Path | None, typer.Argument(metavar="[FILE]", help=reading.FILE_HELP)]
FILES_HELP = f"{reading.FILE_HELP} Several files, or a folder of Parquet, are read as one."
OptionalFiles = Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=FILES_HELP)]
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
Engine = Annotated[
    str, typer.Option(help="local, or ray: on RAY_ADDRESS's cluster, or else on this machine.")
]
Workers = Annotated[
    int, typer.Option(min=0, help="How many on Ray. By default, one for each GPU or else CPU.")
]


def predict(
    files: OptionalFiles = None,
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
    engine: Engine = "local",
    workers: Workers = 0,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Print each text with its aspects' polarities and probabilities, and its opinions."""
    from cmvfuse.api.bulk import Job, predicting
    from cmvfuse.pipeline.writers import output_format, write_lines
    from cmvfuse.themes import read_themes

    output_format(output, to)
    job = Job(model, extract, cache, engine, workers)
    wanted = None if themes is None else read_themes(themes)
    if themes:
        reading.protect_input(Path(themes), output)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = given_texts(files, text, aspects, options, output)
    with predicting(texts, count, job, label="predict", output=output) as predictions:
        write_lines(_lines(texts, predictions, job, wanted), output, to)


def given_texts(
    files: list[Path] | Path | None,
    text: str | None,
    aspects: list[str] | None,
    options: ReadOptions,
    *outputs: Path | None,
) -> tuple[int, Iterable[Text]]:
    """The texts, which can be read again, and their number, checked before any model loads."""
    import sys

    from cmvfuse.pipeline.ingest.readers import make_text
    from cmvfuse.pipeline.ingest.readers.several import checked_parts, list_parts

    if text is not None:
        if files:
            raise InputError("both a file and --text were given", "give one of them.")
        return 1, [make_text("1", text, aspects or [])]
    if aspects:
        raise InputError("--aspect belongs to --text", "put a file's aspects in an aspect column.")
    if not files and sys.stdin.isatty():
        raise InputError("there is no text", "name a file, pass --text, or pipe reviews in.")
    parts = list_parts([files] if isinstance(files, Path) else files or [Path("-")])
    for part, output in product(parts, outputs):
        reading.protect_input(part.path, output)
    texts = checked_parts(parts, options)
    return len(texts), texts


def _lines(
    texts: Iterable[Text],
    predictions: Iterator[Prediction],
    job: Job,
    themes: list[Theme] | None,
) -> Iterator[dict[str, Any]]:
    from cmvfuse.formats.layout import is_bundled
    from cmvfuse.pipeline.writers import predicted_line
    from cmvfuse.system.progress import note
    from cmvfuse.themes import with_themes

    language = is_bundled(job.folder())
    count = bare = 0
    if themes is not None:
        predictions = with_themes(predictions, themes)
    for text, prediction in zip(texts, predictions, strict=True):
        count += 1
        bare += not (prediction.aspects or prediction.opinions or prediction.other_language)
        yield predicted_line(
            prediction, group=text.group, language=language, themes=themes is not None
        )
    if bare:
        why = "none was found" if job.finds_aspects() else "none was looked for"
        note(
            f"{bare} of {count} texts have no aspect: none was given, and {why}. "
            "Give aspects in an `aspect` column, or with --aspect."
        )
