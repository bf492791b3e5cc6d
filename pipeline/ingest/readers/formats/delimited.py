"""CSV and TSV: rows of cells under a header, which also tells the separator."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.formats.separators import NO_SEPARATOR, Layout, find_layout
from cmvfuse.pipeline.ingest.readers.options import MAX_RECORD_CHARS, MAX_TEXT_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.records.columns import Columns
from cmvfuse.pipeline.ingest.readers.records.fields import Fields
from cmvfuse.pipeline.ingest.readers.records.header import TOP_ROWS
from cmvfuse.pipeline.ingest.readers.records.tables import Row, is_our_output, table_entries

Line = tuple[int, str]


def recognises(head: Head) -> bool:
    columns = Columns(head.options, Tally())
    return "text" in columns.chosen or find_layout(head.lines, columns).is_plainly_a_table


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    fields = Fields(options, tally)
    lines = streams.numbered_lines(file, options.encoding)
    top = list(islice(lines, TOP_ROWS))
    layout = find_layout([line for _, line in top], fields.columns)
    rows = _rows(_Lines(chain(top[layout.header_lines :], lines)), layout, tally)
    return table_entries(layout.header, rows, fields, tally)


class _Lines:
    """Feeds the csv module, and can take back the lines of a row that went wrong."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = iter(lines)
        self._returned: deque[Line] = deque()
        self._size = 0
        self.row: list[Line] = []

    def __iter__(self) -> _Lines:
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


def _rows(lines: _Lines, layout: Layout, tally: Tally) -> Iterator[Row]:
    separator, width = layout.separator, len(layout.header.cells)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=layout.is_padded)
    # Most programs that write tabs quote nothing: there a quotation mark is just text.
    may_be_unquoted = separator in ("\t", NO_SEPARATOR)
    may_have_strays = width > 1 and not is_our_output(layout.header)
    while True:
        lines.row.clear()
        try:
            cells = next(reader, None)
            is_unusual = cells and (len(lines.row) > 1 or len(cells) < width)
            if is_unusual and may_have_strays and _are_whole_rows(lines.row, separator, width):
                raise csv.Error("stray quotation marks")
        except csv.Error as error:
            place = f"line {lines.row[0][0]}"
            cells = lines.keep_first().split(separator)
            if not may_be_unquoted or len(cells) != width:
                yield _broken_row(error).at(place)
                continue
            tally["rows whose quotation marks were read as text"] += 1
        if cells is None:
            return
        yield f"line {lines.row[0][0]}", cells


def _are_whole_rows(lines: list[Line], separator: str, width: int) -> bool:
    """Whether two stray quotation marks have enclosed what would be full rows without them."""
    if separator == "\t":
        return all(line.count("\t") == width - 1 for _, line in (lines[0], lines[-1]))
    unspaced = re.compile(f"[{separator}](?! )")  # Unlike the commas of prose.
    return len(lines) > 1 and all(len(unspaced.findall(line)) == width - 1 for _, line in lines)


def _broken_row(error: csv.Error) -> Fault:
    if "field limit" in str(error):
        return Fault(
            f"a cell is over the limit of {MAX_TEXT_CHARS:,} characters, or its quote is not closed"
        )
    return Fault(
        "a quoted cell is not closed, or goes on after its closing quote",
        'put the whole cell in double quotes, and write each " inside it twice.',
    )
