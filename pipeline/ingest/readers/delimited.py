"""CSV and TSV. The header tells the separator."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams, tables
from cmvfuse.pipeline.ingest.readers.cells import PROBABILITY_COLUMNS, unguard_formula
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, Tally
from cmvfuse.pipeline.ingest.readers.fields import Fields
from cmvfuse.pipeline.ingest.readers.options import MAX_RECORD_CHARS, MAX_TEXT_CHARS, ReadOptions

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = streams.UNDECODED  # No line holds it.

Line = tuple[int, str]


@dataclass(frozen=True)
class Header:
    score: int
    cells: list[str]
    separator: str
    lines: int
    """How many of the file's lines lie above the first row."""
    titles: int


def find_header(top: list[str], fields: Fields) -> Header | None:
    """The first row that names the most roles, under any separator."""
    best = None
    for separator in _SEPARATORS:
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        titles = 0
        with suppress(csv.Error):  # The rows below are judged when they are read.
            for cells in reader:
                score = tables.header_score(cells, fields)
                if score > (best.score if best else 0):
                    used = separator if len(cells) > 1 else _NO_SEPARATOR
                    best = Header(score, cells, used, reader.line_num, titles)
                titles += not tables.is_blank(cells)
    return best


def read_delimited(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    fields = Fields(options, tally)
    lines = streams.numbered_lines(file, options.encoding)
    top = list(islice(lines, tables.HEADER_ROWS))
    header = find_header([line for _, line in top], fields)
    if header is None:
        first = [line.strip() for _, line in top if line.strip()][:1]
        separator = max(_SEPARATORS, key="".join(first).count)
        raise tables.no_header([line.split(separator) for line in first], fields)
    tally["title rows above the header skipped"] += header.titles
    # In "text, aspect" the space belongs to the separator.
    is_padded = f"{header.separator} " in top[header.lines - 1][1]
    rows = _rows(_Lines(chain(top[header.lines :], lines)), header, is_padded, tally)
    return fields.entries(tables.table_records(header.cells, rows, fields, tally))


class _Lines:
    """Feeds the csv module, and can take back the lines of a row that went wrong."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = iter(lines)
        self._returned: deque[Line] = deque()
        self._size = 0
        self.row: list[Line] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        number, line = self._returned.popleft() if self._returned else next(self._lines)
        self._size = len(line) + (self._size if self.row else 0)
        self.row.append((number, line))
        if self._size > MAX_RECORD_CHARS:
            raise streams.too_large(f"line {self.row[0][0]}")
        return line

    def keep_first(self) -> str:
        self._returned.extendleft(reversed(self.row[1:]))
        return self.row[0][1].rstrip("\r\n")


def _rows(
    lines: _Lines, header: Header, is_padded: bool, tally: Tally
) -> Iterator[tuple[str, list[str]] | Fault]:
    reader = csv.reader(lines, delimiter=header.separator, strict=True, skipinitialspace=is_padded)
    is_our_output = PROBABILITY_COLUMNS[0] in header.cells
    while True:
        lines.row.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            place = f"line {lines.row[0][0]}"
            cells = lines.keep_first().split(header.separator)
            # Most programs that write tabs quote nothing: there a quotation mark is just text.
            if header.separator not in ("\t", _NO_SEPARATOR) or len(cells) != len(header.cells):
                yield _broken_row(error).at(place)
                continue
            tally["rows whose quotation marks were read as text"] += 1
        if cells is None:
            return
        cells = [unguard_formula(cell) for cell in cells] if is_our_output else cells
        yield f"line {lines.row[0][0]}", cells


def _broken_row(error: csv.Error) -> Fault:
    if "field limit" in str(error):
        return Fault(
            f"a cell is over the limit of {MAX_TEXT_CHARS:,} characters, or its quote is not closed"
        )
    return Fault(
        "a quoted cell is not closed, or goes on after its closing quote",
        'put the whole cell in double quotes, and write each " inside it twice.',
    )
