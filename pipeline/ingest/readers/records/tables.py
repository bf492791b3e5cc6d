"""What CSV and xlsx share: rows of cells under a header."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.records import opinion_cells
from cmvfuse.pipeline.ingest.readers.records.cells import (
    FOUND_COLUMN,
    PROBABILITY_COLUMNS,
    THEME_COLUMN,
    class_columns,
    is_empty,
    unguard_formula,
)
from cmvfuse.pipeline.ingest.readers.records.columns import Columns, plain
from cmvfuse.pipeline.ingest.readers.records.fields import Fields, Record
from cmvfuse.pipeline.ingest.readers.records.header import Cells, Header, further_header_rows
from cmvfuse.pipeline.ingest.readers.records.joining import joined
from cmvfuse.pipeline.ingest.readers.records.text_column import USUAL, TextInDoubt, option_for

Row = tuple[str, Cells] | Fault

_OURS = {
    plain(name): name
    for name in (*PROBABILITY_COLUMNS, THEME_COLUMN, FOUND_COLUMN, *opinion_cells.COLUMNS.values())
}


def is_our_output(header: Header) -> bool:
    return plain(PROBABILITY_COLUMNS[0]) in map(plain, header.cells) or bool(
        class_columns(header.cells)
    )


def table_entries(header: Header, rows: Iterator[Row], fields: Fields, tally: Tally) -> Entries:
    """The entries of the rows that follow the header."""
    tally["title rows above the header skipped"] += header.titles
    names = _names(header, fields.columns)
    body = _without_further_headers(header, rows, tally) if header.first_row else rows
    try:
        records = fields.settled(_records(header, names, body, fields.columns, tally))
        if {"id", "aspect"} <= set(map(fields.columns.role_of, names)) and fields.columns.text:
            records = joined(records, fields.columns.roles(tuple(names)), tally)
        yield from fields.settled_entries(records)
    except TextInDoubt as doubt:
        if not header.first_row:
            doubt.problem = f"it has no header row, so {doubt.problem}"
        elif not header.roles and doubt.likeliest in names:
            option = option_for(f"column_{names.index(doubt.likeliest) + 1}")
            doubt.fix += f" If the first row is no header, pass `{option}`."
        if not header.roles:
            doubt.fix += " If each whole line is a text, pass `--format text`."
        raise


def _without_further_headers(header: Header, rows: Iterator[Row], tally: Tally) -> Iterator[Row]:
    first = list(islice(rows, 2))
    count = further_header_rows(
        header.cells, [() if isinstance(row, Fault) else row[1] for row in first]
    )
    tally["further header rows skipped"] += count
    return chain(first[count:], rows)


def _records(
    header: Header, names: list[str], rows: Iterable[Row], columns: Columns, tally: Tally
) -> Iterator[Record]:
    unnamed = [name for name, cell in zip(names, header.cells, strict=True) if is_empty(cell)]
    is_guarded = is_our_output(header)
    for row in rows:
        if isinstance(row, Fault):
            yield row
            continue
        place, cells = row
        if all(map(is_empty, cells)):
            continue
        if cells == header.cells and len(names) > 1:
            tally["repeated header rows skipped"] += 1
        elif len(cells) > len(names) and not all(map(is_empty, cells[len(names) :])):
            yield Fault(
                f"the row has {len(cells)} cells, but the table has {len(names)} columns",
                "put a text that holds the separator in double quotes.",
                place,
            )
        else:
            if is_guarded:
                cells = [unguard_formula(cell) if type(cell) is str else cell for cell in cells]
            record: dict[str, Any] = dict(zip_longest(names, cells[: len(names)]))
            for name in unnamed:
                if is_empty(record[name]) and columns.role_of(name) is None:
                    del record[name]
            yield place, record


def _names(header: Header, columns: Columns) -> list[str]:
    names: dict[str, None] = {}
    ours = _OURS if is_our_output(header) else {}  # In whatever spelling they were saved.
    for number, cell in enumerate(header.cells, 1):
        name = f"column_{number}" if is_empty(cell) else str(cell).strip()
        name = ours.get(plain(name), name)
        if name in names and (columns.role_of(name) or columns.may_be_text(name, USUAL)):
            raise FileFault(f"two columns are named {quoted(name)}", "rename one of them.")
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
