"""Excel's xlsx. Its library is imported only for such a file."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import IO, Any

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.columns import Columns
from cmvfuse.pipeline.ingest.readers.records.fields import Fields
from cmvfuse.pipeline.ingest.readers.records.header import (
    TOP_ROWS,
    Cells,
    Header,
    filled,
    named_header,
    unnamed_header,
)
from cmvfuse.pipeline.ingest.readers.records.tables import Row, table_entries

MAX_SHEET_ROWS = 1_048_576
MAX_PACKING = 100
"""How many times its stored size a large workbook may unpack to."""
_LARGE_WORKBOOK = 20_000_000

_STRICT = re.compile(rb"purl\.oclc\.org/ooxml")
_FORMULA = re.compile(rb"[<:]f[ >]")
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


class _Uncalculated(str):
    """A formula whose value the file does not hold."""


def recognises(head: Head) -> bool:
    return head.start.startswith(b"PK\x03\x04")


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    fields = Fields(options, tally)
    with streams.binary(file, "xlsx") as plain, ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(plain))
        _check(archive)
        sheets = stack.enter_context(_load(plain, values=True)).worksheets
        sheet, header = _choose_sheet(sheets, options.sheet, fields.columns, tally)
        rows = _rows(sheet)
        if _holds(archive, "xl/worksheets/sheet", _FORMULA):
            formulas = stack.enter_context(_load(plain, values=False))[sheet.title]
            # XlsxWriter stores 0 for each formula, and asks Excel to calculate them on opening.
            missing = (None, 0) if _holds(archive, "xl/workbook", _NEVER_CALCULATED) else (None,)
            rows = _with_uncalculated(sheet, formulas, missing)
        body = _body(islice(rows, header.first_row, None), header, fields.columns, tally)
        yield from table_entries(header, body, fields, tally)


def _load(file: IO[bytes], values: bool) -> closing[Any]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # About styles that it does not know.
        return closing(openpyxl.load_workbook(file, read_only=True, data_only=values))


def _check(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    packed = sum(part.compress_size for part in parts)
    if sum(part.file_size for part in parts) > max(_LARGE_WORKBOOK, MAX_PACKING * packed):
        raise FileFault(
            f"the workbook unpacks to over the limit of {MAX_PACKING} times its size",
            "save the sheet as CSV.",
        )
    if _holds(archive, "xl/workbook", _STRICT):
        raise FileFault(
            "the workbook is in the Strict Open XML format, which is not read",
            'save it again as "Excel Workbook (.xlsx)", or as CSV.',
        )


def _holds(archive: zipfile.ZipFile, prefix: str, pattern: re.Pattern[bytes]) -> bool:
    for name in archive.namelist():
        if name.startswith(prefix):
            with archive.open(name) as part:
                last = b""
                while chunk := part.read(1 << 20):
                    if pattern.search(last[-64:] + chunk):
                        return True
                    last = chunk
    return False


def _choose_sheet(
    sheets: list[Any], name: str | None, columns: Columns, tally: Tally
) -> tuple[Any, Header]:
    """The sheet that the user names, or else the first visible one that names the most roles."""
    offered = [sheet for sheet in sheets if name in (None, sheet.title)]
    if not offered:
        titles = ", ".join(quoted(sheet.title) for sheet in sheets)
        raise FileFault(f"there is no sheet {quoted(name)}; found {titles}")
    headers = {}
    for sheet in offered:
        top = [cells for _, cells in islice(_rows(sheet), TOP_ROWS)]
        header = named_header(top, columns) or unnamed_header(top, columns)
        if any(map(filled, top[header.first_row :])):
            headers[sheet] = header
    if not headers:
        return offered[0], Header([], TOP_ROWS)

    def fitness(sheet: Any) -> tuple[Any, ...]:
        roles, width = headers[sheet].score
        return bool(roles), sheet.sheet_state == "visible", roles, width > 1

    chosen = max(headers, key=fitness)
    tally[f"sheets passed over for {quoted(chosen.title)} (see --sheet)"] += len(headers) - 1
    return chosen, headers[chosen]


def _rows(sheet: Any) -> Iterator[tuple[str, Cells]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state them wrongly, which would hide rows.
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise FileFault(f"the sheet is over the limit of {MAX_SHEET_ROWS:,} rows")
        yield f"row {number}", [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _with_uncalculated(
    sheet: Any, formulas: Any, missing: tuple[Any, ...]
) -> Iterator[tuple[str, Cells]]:
    formulas.reset_dimensions()
    for (place, values), stored, written in zip(
        _rows(sheet), sheet.iter_rows(), formulas.iter_rows(), strict=True
    ):
        yield (
            place,
            [
                _Uncalculated(source.value)
                # A formula that gives an empty text has the type "str".
                if source.data_type == "f" and value in missing and cell.data_type != "str"
                else value
                for value, cell, source in zip(values, stored, written, strict=True)
            ],
        )


def _body(
    rows: Iterator[tuple[str, Cells]], header: Header, columns: Columns, tally: Tally
) -> Iterator[Row]:
    """A sheet has no separators to go astray: a cell beyond the header is a side note."""
    width = len(header.cells)
    needed = [bool(columns.role_of(name)) or columns.may_be_text(name) for name in header.cells]
    for place, cells in rows:
        tally["rows whose cells beyond the header were dropped"] += bool(filled(cells[width:]))
        cells = list(cells[:width])
        lacking = [index for index, cell in enumerate(cells) if type(cell) is _Uncalculated]
        if formulas := [cells[index] for index in lacking if needed[index]]:
            yield Fault(
                f"the formula {quoted(formulas[0])} has no stored value",
                "open the workbook in a spreadsheet program and save it, which calculates it. "
                "If the cell is meant as text, store it as text.",
                place,
            )
            continue
        for index in lacking:
            tally["formulas without a stored value left empty"] += 1
            cells[index] = None
        yield place, cells
