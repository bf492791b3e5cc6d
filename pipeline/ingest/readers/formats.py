"""Which reader a file needs."""

import importlib
import re
from pathlib import Path
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.delimited import find_header
from cmvfuse.pipeline.ingest.readers.entries import Entries, FileFault, Tally
from cmvfuse.pipeline.ingest.readers.fields import Fields
from cmvfuse.pipeline.ingest.readers.line_formats import PLACEHOLDER
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.tables import HEADER_ROWS

_READERS = {
    "csv": ("delimited", "read_delimited"),
    "tsv": ("delimited", "read_delimited"),
    "json": ("json_formats", "read_json"),
    "jsonl": ("json_formats", "read_json_lines"),
    "parquet": ("binary_formats", "read_parquet"),
    "xlsx": ("binary_formats", "read_workbook"),
    "xml": ("semeval_xml", "read_xml"),
    "three-line": ("line_formats", "read_three_line"),
    "inline": ("line_formats", "read_inline"),
    "text": ("line_formats", "read_plain"),
}
_BY_SUFFIX = {name: name for name in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "xml")} | {
    "ndjson": "jsonl",
    "tab": "tsv",
    "xlsm": "xlsx",
    "pq": "parquet",
}
_UNREAD_SUFFIXES = ("xls", "ods", "numbers", "doc", "docx", "pdf", "zip", "bz2", "xz", "zst", "7z")
_HEAD_CHARS = 1 << 16
_XML = re.compile(r"<(\?xml|!DOCTYPE|sentences\b|reviews\b)", re.IGNORECASE)
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')


def read_entries(path: Path, options: ReadOptions, tally: Tally) -> Entries:
    with streams.opened(path) as file:
        if not file.read(1):
            raise FileFault("it is empty")
        module, reader = _READERS[options.format or _find_format(path, file, options)]
        file.seek(0)
        yield from getattr(importlib.import_module(f"{__package__}.{module}"), reader)(
            file, options, tally
        )


def _find_format(path: Path, file: IO[bytes], options: ReadOptions) -> str:
    """The name's ending decides. Where that says nothing, as with .txt, the first lines do."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in _UNREAD_SUFFIXES:
        raise FileFault(f".{suffix} files are not read", "save it as xlsx, CSV or plain text.")
    named = _BY_SUFFIX.get(suffix)
    if named in ("parquet", "xlsx", "xml"):
        return named
    head = streams.decoded(file, options.encoding).read(_HEAD_CHARS).lstrip()
    if "\0" in head[:2]:
        raise streams.undecodable(options.encoding, "line 1")
    lines = head.splitlines(keepends=True)[:HEADER_ROWS]
    if not lines:
        return "inline"
    if named in ("json", "jsonl") or (named is None and _JSON.match(head)):
        first = lines[0].rstrip()
        if first.endswith("}") and first.startswith("{") and head[len(first) :].strip():
            return "jsonl"
        return "jsonl" if named == "jsonl" and first[0] != "[" and first != "{" else "json"
    if named:
        return named
    if _XML.match(head):
        return "xml"
    if any(PLACEHOLDER in line for line in lines):
        return "three-line"
    header = find_header(lines, Fields(options, Tally()))
    is_table = header and (
        header.score > 1 or "text" in options.columns or header.separator == "\t"
    )
    return "csv" if is_table else "inline"
