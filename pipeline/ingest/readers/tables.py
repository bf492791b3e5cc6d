"""What CSV and xlsx share: a header somewhere near the top, and rows of cells under it."""

from collections.abc import Iterable, Sequence
from typing import Any

from cmvfuse.pipeline.ingest.readers.cells import is_empty
from cmvfuse.pipeline.ingest.readers.entries import Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.fields import Fields, Records

HEADER_ROWS = 50
"""How far down a header may stand."""

Cells = Sequence[Any]


def header_score(cells: Cells, fields: Fields) -> int:
    """How many roles a row names, or 0 if the text is not among them."""
    roles = {fields.role_of(cell) for cell in cells if isinstance(cell, str)} - {None}
    return len(roles) if "text" in roles else 0


def is_blank(cells: Cells) -> bool:
    return all(map(is_empty, cells))


def no_header(top: Iterable[Cells], fields: Fields) -> Fault:
    widest = max(([cell for cell in row if not is_empty(cell)] for row in top), key=len, default=[])
    fault = fields.missing("text", widest)
    fault.fix += " A table needs a header row; for one text a line, pass `--format text`."
    return fault


def table_records(
    header: Cells, rows: Iterable[tuple[str, Cells] | Fault], fields: Fields, tally: Tally
) -> Records:
    names = _names(header, fields)
    unnamed = [name for name, cell in zip(names, header, strict=True) if is_empty(cell)]
    for row in rows:
        if isinstance(row, Fault):
            yield row
            continue
        place, cells = row
        if is_blank(cells):
            continue
        if cells == header and len(names) > 1:
            tally["repeated header rows skipped"] += 1
        elif not is_blank(cells[len(names) :]):
            yield Fault(
                f"the row has {len(cells)} cells, but the header has {len(names)}",
                "put a text that holds the separator in double quotes.",
                place,
            )
        else:
            record = dict.fromkeys(names) | dict(zip(names, cells, strict=False))
            for name in unnamed:
                if is_empty(record[name]):
                    del record[name]
            yield place, record


def _names(header: Cells, fields: Fields) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = f"column_{number}" if is_empty(cell) else str(cell).strip()
        if name in names and fields.role_of(name):
            raise FileFault(f"two columns are named {quoted(name)}", "rename one of them.")
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
