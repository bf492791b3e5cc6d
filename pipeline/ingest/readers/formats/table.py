"""The table of formats, and the choice of one for a file."""

from pathlib import Path
from typing import IO, Protocol

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, FileFault, Tally
from cmvfuse.pipeline.ingest.readers.formats import (
    acos,
    conll,
    delimited,
    fasttext,
    inline,
    json_document,
    json_lines,
    parquet,
    plain_text,
    semeval_xml,
    three_line,
    triplets,
    unread,
    workbook,
)
from cmvfuse.pipeline.ingest.readers.formats.head import Head, read_head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions, check_choice


class Format(Protocol):
    """What a format's module has."""

    def recognises(self, head: Head) -> bool: ...

    def read(self, file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries: ...


FORMATS: dict[str, tuple[Format, tuple[str, ...]]] = {
    "xlsx": (workbook, ("csv", "xlsx", "xlsm")),
    "parquet": (parquet, ("parquet", "pq")),
    "jsonl": (json_lines, ("json", "jsonl", "ndjson")),
    "json": (json_document, ("json", "jsonl", "ndjson")),
    "xml": (semeval_xml, ("xml",)),
    "three-line": (three_line, ()),
    "triplets": (triplets, ("csv", "tsv")),
    "acos": (acos, ("tsv",)),
    "conll": (conll, ("tsv", "conll", "atepc", "bio", "iob")),
    "fasttext": (fasttext, ("csv", "tsv")),
    "inline": (inline, ()),
    "csv": (delimited, ("csv",)),
    "tsv": (delimited, ("tsv", "tab")),
    "text": (plain_text, ()),
}
"""Each format's module, and the endings of the names that its files may have.

A file's ending narrows the choice, unless no format has it. The first format left that recognises
the file reads it, or else the last.
"""


def read_entries(path: Path, options: ReadOptions, tally: Tally) -> Entries:
    if options.format is not None:
        check_choice(options.format, FORMATS, "a format")
    with streams.opened(path) as file:
        if not file.read(1):
            raise FileFault("it is empty")
        file.seek(0)
        format = FORMATS[options.format][0] if options.format else _find(path, file, options)
        file.seek(0)
        yield from format.read(file, options, tally)


def _find(path: Path, file: IO[bytes], options: ReadOptions) -> Format:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    head = read_head(file, suffix, options)
    unread.check(head)
    formats = [format for format, suffixes in FORMATS.values() if suffix in suffixes]
    formats = formats or [format for format, _ in FORMATS.values()]
    found = next((format for format in formats[:-1] if format.recognises(head)), formats[-1])
    if found not in (workbook, parquet, semeval_xml) and "\0" in head.text[:4]:
        raise streams.undecodable(options.encoding, "line 1")
    if found is plain_text:
        unread.check_is_plain(head)
        return inline  # Its marks may first appear anywhere.
    return found
