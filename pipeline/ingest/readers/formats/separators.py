"""How a text file's table is laid out: its separator, and where its header is."""

import csv
from contextlib import suppress
from dataclasses import dataclass, replace

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.records.columns import Columns
from cmvfuse.pipeline.ingest.readers.records.header import (
    Header,
    filled,
    is_value,
    named_header,
    unnamed_header,
)
from cmvfuse.pipeline.ingest.readers.records.text_column import USUAL

NO_SEPARATOR = streams.UNDECODED  # No line holds it.
_SEPARATORS = "\t,;|"


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Header
    header_lines: int
    """How many of the file's lines lie above the first row."""
    is_padded: bool
    """In "text, aspect" the space belongs to the separator."""
    is_plainly_a_table: bool
    """Lines of prose would not look like this, so the file is a table whatever its name."""


class _Split:
    """The first lines, split by one separator."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.lines, self.separator = lines, separator
        self.rows: list[list[str]] = []
        self.ends = [0]
        reader = csv.reader(lines, delimiter=separator)
        with suppress(csv.Error):  # The rows below are judged when they are read.
            for cells in reader:
                self.rows.append(cells)
                self.ends.append(reader.line_num)
        self.filled = [cells for cells in self.rows if filled(cells)]
        self.wide = [cells for cells in self.filled if len(cells) > 1]
        widths = list(map(len, self.wide))
        self.alike = max(map(widths.count, widths), default=0)
        """How many rows have the commonest width above one."""

    def layout(self, header: Header, columns: Columns) -> Layout:
        start = self.ends[max(header.first_row - 1, 0)]
        own_lines = self.lines[start : self.ends[header.first_row]]
        is_padded = bool(own_lines) and all(cell[:1] in " " for cell in header.cells[1:])
        if is_padded:
            [cells] = csv.reader(own_lines, delimiter=self.separator, skipinitialspace=True)
            header = replace(header, cells=cells)
        is_padded &= f"{self.separator} " in "".join(own_lines)
        return Layout(
            self.separator if len(header.cells) > 1 else NO_SEPARATOR,
            header,
            self.ends[header.first_row],
            is_padded,
            self._is_plainly_a_table(header, is_padded, columns),
        )

    def _is_plainly_a_table(self, header: Header, is_padded: bool, columns: Columns) -> bool:
        count = len(self.filled)
        if len(header.cells) < 2:
            is_named = header.roles and columns.may_be_text(header.cells[0], USUAL)
            return bool(is_named) and not header.titles and count > 1
        if header.roles > 1 or (header.roles and self.separator == "\t"):
            return True
        if header.roles and not is_padded and self.alike >= max(2, 0.8 * (count - header.titles)):
            return True
        # Prose has commas too, but with a space after them, and not before a label on each line.
        wide = [cells for cells in self.wide if len(filled(cells)) > 1]
        labelled = max(sum(is_value(cells[end]) for cells in wide) for end in (0, -1))
        unspaced = sum(not any(cell[:1] == " " for cell in cells) for cells in wide)
        if self.separator == "\t":
            return labelled >= 0.8 * count or len(wide) >= max(2, 0.8 * count)
        return labelled >= max(2, 0.8 * count) or min(self.alike, unspaced) >= max(3, 0.8 * count)


def find_layout(lines: list[str], columns: Columns) -> Layout:
    """By the row that names the most roles; or else by the separator that most rows share."""
    splits = [_Split(lines, separator) for separator in _SEPARATORS]
    named = [(header, split) for split in splits if (header := named_header(split.rows, columns))]
    if named:
        header, split = max(named, key=lambda pair: (*pair[0].score, len(pair[0].cells)))
        return split.layout(header, columns)
    shared = [split for split in splits if 2 * len(split.wide) > len(split.filled)]
    split = max(shared, key=lambda split: split.alike, default=None) or _Split(lines, NO_SEPARATOR)
    return split.layout(unnamed_header(split.rows, columns), columns)
