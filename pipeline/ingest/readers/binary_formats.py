"""Parquet and xlsx. Their libraries are imported only for such a file."""

import gzip
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import chain, islice
from typing import IO, Any

from cmvfuse.errors import CmvfuseError
from cmvfuse.pipeline.ingest.readers import streams, tables
from cmvfuse.pipeline.ingest.readers.entries import Entries, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.fields import Fields
from cmvfuse.pipeline.ingest.readers.options import MAX_RECORD_CHARS, ReadOptions

MAX_SHEET_ROWS = 1_048_576
MAX_PACKING = 100
"""How many times its stored size a large workbook may unpack to."""
_LARGE_WORKBOOK = 20_000_000


@contextmanager
def _reading(file: IO[bytes], kind: str) -> Iterator[IO[bytes]]:
    """Both formats are read from their end, and their libraries fail in many ways on damage."""
    try:
        with (
            streams.copied(file) if isinstance(file, gzip.GzipFile) else nullcontext(file) as plain
        ):
            yield plain
    except CmvfuseError:
        raise
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise FileFault(f"this is not a readable {kind} file: {cause}") from None


def read_parquet(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    from pyarrow import parquet

    with _reading(file, "Parquet") as plain:
        table = parquet.ParquetFile(plain, buffer_size=1 << 20, pre_buffer=False)
        for group in map(table.metadata.row_group, range(table.num_row_groups)):
            if group.total_byte_size > 4 * MAX_RECORD_CHARS * max(group.num_rows, 1):
                raise streams.too_large("")
        batches = table.iter_batches(batch_size=256, use_threads=False)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield from Fields(options, tally).entries(
            (f"row {number}", row)
            for number, row in enumerate(rows, 1)
            if any(value is not None for value in row.values())
        )


def read_workbook(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    import openpyxl

    fields = Fields(options, tally)
    with _reading(file, "xlsx") as plain:
        _check_packing(plain)
        with warnings.catch_warnings(action="ignore"):  # About styles that it does not know.
            workbook = openpyxl.load_workbook(plain, read_only=True, data_only=True)
        with closing(workbook):
            sheet = _choose_sheet(workbook.worksheets, options.sheet, fields, tally)
            rows = _sheet_rows(sheet)
            top = list(islice(rows, tables.HEADER_ROWS))
            scores = [tables.header_score(cells, fields) for _, cells in top]
            index = scores.index(max(scores))
            tally["title rows above the header skipped"] += sum(
                not tables.is_blank(cells) for _, cells in top[:index]
            )
            header = top[index][1]
            # A sheet has no separators to go astray: a cell beyond the header is a side note.
            body = _within(len(header), chain(top[index + 1 :], rows), tally)
            yield from fields.entries(tables.table_records(header, body, fields, tally))


def _check_packing(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    packed = sum(part.compress_size for part in parts)
    if sum(part.file_size for part in parts) > max(_LARGE_WORKBOOK, MAX_PACKING * packed):
        raise FileFault(
            f"the workbook unpacks to over the limit of {MAX_PACKING} times its size",
            "save the sheet as CSV.",
        )


def _choose_sheet(sheets: list[Any], name: str | None, fields: Fields, tally: Tally) -> Any:
    """The sheet that the user names, or else the first visible one with the fullest header."""
    offered = [sheet for sheet in sheets if name in (None, sheet.title)]
    if not offered:
        titles = ", ".join(quoted(sheet.title) for sheet in sheets)
        raise FileFault(f"there is no sheet {quoted(name)}; found {titles}")
    tops = {
        sheet: [cells for _, cells in islice(_sheet_rows(sheet), tables.HEADER_ROWS)]
        for sheet in offered
    }
    scores = {
        sheet: max((tables.header_score(cells, fields) for cells in top), default=0)
        for sheet, top in tops.items()
    }
    usable = [sheet for sheet in offered if scores[sheet]]
    if not usable:
        raise tables.no_header(chain.from_iterable(tops.values()), fields)
    chosen = max(usable, key=lambda sheet: (sheet.sheet_state == "visible", scores[sheet]))
    tally[f"sheets passed over for {quoted(chosen.title)} (see --sheet)"] += len(usable) - 1
    return chosen


def _sheet_rows(sheet: Any) -> Iterator[tuple[str, tables.Cells]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state them wrongly, which would hide rows.
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise FileFault(f"the sheet is over the limit of {MAX_SHEET_ROWS:,} rows")
        yield f"row {number}", [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _within(
    width: int, rows: Iterator[tuple[str, tables.Cells]], tally: Tally
) -> Iterator[tuple[str, tables.Cells]]:
    for place, cells in rows:
        tally["rows whose cells beyond the header were dropped"] += not tables.is_blank(
            cells[width:]
        )
        yield place, cells[:width]
