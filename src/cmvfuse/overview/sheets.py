"""Writing a workbook row by row, so that text stays text and memory stays flat."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from xlsxwriter import Workbook

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
"""In UTF-16 units."""
TONES = {"negative": "#C2381C", "positive": "#08766B", "neutral": "#566072"}

_CUT = " … [cut: a cell holds no more]"
_MAX_NAME = 31
_NOT_IN_A_NAME = re.compile(r"[^\w .,()-]|[^\x00-\uffff]")
_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_HEADER: dict[str, Any] = {"bold": True, "text_wrap": True, "bg_color": "#E9EBF2", "bottom": 1}
_SHARE: dict[str, Any] = {"num_format": "0%", "align": "center"}
_HEIGHTS = {"title": 26, "header": 32, "centred header": 32}
_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "title": {"bold": True, "font_size": 16},
    "bold": {"bold": True},
    "aspect": {"bold": True},
    "header": _HEADER,
    "centred header": _HEADER | {"align": "center"},
    "wrapped": {"text_wrap": True},
    "count": {"num_format": "#,##0", "align": "center"},
    "share": _SHARE,
    "doubted share": _SHARE | {"italic": True, "font_color": "#767676"},
    **{name: {"bold": True, "font_color": tone} for name, tone in TONES.items()},
}


class Styled(NamedTuple):
    value: str | float | None
    style: str


Cell = str | float | None | Styled | list[Styled]
"""A list is one text in several styles."""


class Book(Workbook):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.styles = {
            name: self.add_format({"valign": "top"} | style) for name, style in _STYLES.items()
        }


class Sheet:
    """Rows go in from the top. No cell becomes a formula, a link or a date by its looks."""

    def __init__(self, book: Book, name: str, widths: Sequence[int]) -> None:
        self.book, self.rows = book, 0
        self.cells = book.add_worksheet(_free_name(book, name))
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)

    def add(self, *cells: Cell, style: str = "") -> None:
        if style in _HEIGHTS:
            self.cells.set_row(self.rows, _HEIGHTS[style])
        for column, cell in enumerate(cells):
            if isinstance(cell, list):
                self._write_pieces(column, cell)
            else:
                self._write(column, *(cell if isinstance(cell, Styled) else (cell, style)))
        self.rows += 1

    def _write(self, column: int, value: str | float | None, style: str) -> None:
        if isinstance(value, int | float):
            self.cells.write_number(self.rows, column, value, self.book.styles[style])
        elif value:
            self.cells.write_string(self.rows, column, _fitted(value), self.book.styles[style])

    def _write_pieces(self, column: int, pieces: list[Styled]) -> None:
        # XlsxWriter escapes rich text twice, so whatever needs escaping must stay out of it.
        texts = [_CONTROL.sub(" ", str(piece.value)) for piece in pieces]
        whole = "".join(texts)
        if len(pieces) == 1 or "_x" in whole or _fitted(whole) != whole:
            self._write(column, whole, pieces[0].style if len(pieces) == 1 else "wrapped")
            return
        styles = (self.book.styles[piece.style] for piece in pieces)
        parts = (part for pair in zip(styles, texts, strict=True) for part in pair)
        self.cells.write_rich_string(self.rows, column, *parts, self.book.styles["wrapped"])


def add_table(
    book: Book, name: str, header: list[tuple[str, int]], rows: Iterable[list[Cell]]
) -> None:
    """A sheet with filters, whose `header` has names and widths. It goes on in more if it must."""
    remaining = iter(rows)
    row: list[Cell] | None = next(remaining, [])
    while row is not None:
        sheet = Sheet(book, name, [width for _, width in header])
        sheet.add(*(title for title, _ in header), style="header")
        while row is not None and sheet.rows < MAX_ROWS:
            sheet.add(*row)
            row = next(remaining, None)
        sheet.cells.freeze_panes(1, 0)
        sheet.cells.autofilter(0, 0, sheet.rows - 1, len(header) - 1)


def _free_name(book: Book, wanted: str) -> str:
    taken = {name.lower() for name in book.sheetnames}
    wanted = _NOT_IN_A_NAME.sub(" ", wanted)
    name, number = wanted[:_MAX_NAME].strip(), 1
    while name.lower() in taken:
        number += 1
        name = f"{wanted[: _MAX_NAME - 4].strip()} {number}"
    return name


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL:
        return text
    return units[: 2 * (MAX_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
