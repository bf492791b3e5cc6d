"""The ways in: a file, records in memory, or one text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text
from cmvfuse.pipeline.ingest.readers.assembly import Assembly
from cmvfuse.pipeline.ingest.readers.entries import Tally
from cmvfuse.pipeline.ingest.readers.formats.table import read_entries
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.fields import Fields
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.pipeline.ingest.readers.streams import STANDARD_INPUT
from cmvfuse.system.progress import note

_DEFAULTS = ReadOptions()


def read_texts(
    path: Path, options: ReadOptions = _DEFAULTS, tally: Tally | None = None
) -> Iterator[Text]:
    """Stream a file's texts; `-` is standard input.

    A fault is raised when it is reached. At the end, what was dropped, moved or chosen is noted on
    standard error; `tally` receives the same counts.
    """
    source = "standard input" if path == STANDARD_INPUT else str(path)
    tally = Tally() if tally is None else tally
    text = None
    for text in Assembly(source, options, tally).texts(read_entries(path, options, tally)):
        yield text
    if text is None:
        raise InputError(f"{source}: it has no records, so it is as good as empty")
    _report(source, tally)


def checked_texts(path: Path, options: ReadOptions = _DEFAULTS) -> tuple[int, Iterable[Text]]:
    """Check a whole file, in flat memory, before giving its number of texts and the texts."""
    texts = Spool(read_texts(path, options))
    return len(texts), texts


def texts_from_records(
    records: Iterable[Mapping[str, Any]], options: ReadOptions = _DEFAULTS
) -> Iterator[tuple[int, Text]]:
    """The texts of rows in memory, read as JSON Lines are, each after its first row's place."""
    tally = Tally()
    placed = ((f"record {number}", record) for number, record in enumerate(records, 1))
    assembly = Assembly("", options, tally)
    for text in assembly.texts(Fields(options, tally).entries(placed)):
        yield assembly.first_record, text
    _report("records", tally)


def make_text(
    id: str,
    text: str,
    aspects: Sequence[str | tuple[int, int] | Mapping[str, Any]] = (),
    options: ReadOptions = _DEFAULTS,
) -> Text:
    """One text, with each aspect given as a term, as (start, end) or as named fields."""
    listed = [aspects] if isinstance(aspects, str | Mapping) else list(aspects)
    tally = Tally()
    record = (f"text {id}", {"id": id, "text": text, "aspects": listed})
    [made] = Assembly("", options, tally).texts(Fields(options, tally).entries([record]))
    del tally["empty texts kept"]  # A column with many gaps would get a note for each.
    _report(record[0], tally)
    return made


def _report(source: str, tally: Tally) -> None:
    for what, count in (+tally).items():
        note(f"{source}: {what}: {count:,}")
