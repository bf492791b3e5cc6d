"""Finding a table's header among its first rows, or finding that it has none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cmvfuse.pipeline.ingest.readers.labels import is_polarity
from cmvfuse.pipeline.ingest.readers.records.cells import is_empty
from cmvfuse.pipeline.ingest.readers.records.columns import Columns, plain
from cmvfuse.pipeline.ingest.readers.records.text_column import USUAL

Cells = Sequence[Any]

TOP_ROWS = 50
"""How far down a header may stand."""

_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d\s.,:/+TZ-]*")
_BY_NUMBER = re.compile(r"column\d+")


@dataclass(frozen=True)
class Header:
    cells: Cells
    first_row: int
    """The place among the top rows where the records start. It is 0 if there is no header."""
    titles: int = 0
    roles: int = 0
    """How many roles it names. It is 0 if the text is not among them."""

    @property
    def score(self) -> tuple[int, int]:
        return self.roles, len(filled(self.cells))


def filled(cells: Cells) -> list[Any]:
    return [cell for cell in cells if not is_empty(cell)]


def is_value(cell: Any) -> bool:
    """A number, a date or a polarity, none of which is likely to name a column."""
    if not isinstance(cell, str):
        return cell is not None
    return bool(_NUMBER_OR_DATE.fullmatch(cell.strip())) or is_polarity(cell)


def _is_sentence(cell: str) -> bool:
    end = cell.rstrip()[-1]
    return end in ".!。！" or (len(cell.split()) > 4 and end not in "?:")


def _is_data(cells: Cells) -> bool:
    return any(map(is_value, filled(cells))) or all(map(_is_sentence, filled(cells)[:1]))


def named_header(top: Sequence[Cells], columns: Columns) -> Header | None:
    """The first row that names the text and the most other roles, and has only titles above."""
    best = None
    for index, cells in enumerate(top):
        names = [cell for cell in filled(cells) if isinstance(cell, str) and len(cell) < 1000]
        if not any(map(columns.may_be_text, names)):
            continue
        above = [row for row in top[:index] if filled(row)]
        roles = len({"text", *filter(None, map(columns.role_of, names))})
        header = Header(cells, index + 1, len(above), roles)
        is_usual = any(columns.may_be_text(name, USUAL) for name in names)
        if best and (header.score <= best.score or _is_data(cells)):
            continue
        is_in_table = bool(above and filled(top[index - 1])) and any(
            len(filled(row)) >= len(filled(cells)) > 1 for row in above
        )
        if is_in_table and (
            best or ("text" not in columns.chosen and any(map(_is_sentence, names)))
        ):
            continue
        if "text" in columns.chosen or (is_usual and roles > 1) or _heads(top, index, is_usual):
            best = header
    return best


def _heads(top: Sequence[Cells], index: int, is_usual: bool) -> bool:
    """Whether a row is the header, and not a record that happens to say "Review" or "text"."""
    names = filled(top[index])
    above = [row for row in top[:index] if filled(row)]
    if len(names) == 1:  # "Customer Feedback" is a name, but "Good feedback" is a review.
        is_name = is_usual or names[0].istitle() or " " not in names[0].strip()
        if not above or not is_name:
            return is_name
        is_set_apart = len(above) == 1 or not filled(top[index - 1])
        return is_set_apart and all(len(filled(row)) == 1 and not _is_data(row) for row in above)
    if not above and is_usual:
        starts_with_date = is_value(names[0]) and len(str(names[0])) > 6
        is_mixed = any(map(is_value, names)) and any(map(_is_sentence, map(str, names)))
        return not (starts_with_date or is_mixed)
    if _is_data(names) or not above:
        return not _is_data(names)
    is_set_apart = not filled(top[index - 1]) or all(len(filled(row)) < len(names) for row in above)
    below = [len(row) >= len(names) for row in top[index + 1 :] if filled(row)]
    follows_prose_comma = names[-1].startswith(" ")
    return is_set_apart and 2 * sum(below) > len(below) and not follows_prose_comma


def unnamed_header(top: Sequence[Cells], columns: Columns) -> Header:
    """Where no row names the text: the first wide row, unless it is plainly a record."""
    widths = [len(filled(cells)) for cells in top]
    widest = max(widths, default=0)
    index = next((index for index, width in enumerate(widths) if 2 * width > widest), None)
    if index and _is_data(top[index]) and len(top[index - 1]) == len(top[index]):
        index -= 1  # A header that leaves some columns unnamed.
    if index is not None and not _is_data(top[index]):
        number = _BY_NUMBER.fullmatch(plain(columns.chosen.get("text", "")))
        blanks = [f"column{n}" for n, cell in enumerate(top[index], 1) if is_empty(cell)]
        if not number or number[0] in blanks:
            return Header(top[index], index + 1, sum(map(bool, widths[:index])))
    used = {place for cells in top for place, cell in enumerate(cells) if not is_empty(cell)}
    is_alone = len(used) == 1 and "text" not in columns.chosen
    places = range(max(map(len, top), default=0))
    return Header(["text" if is_alone and place in used else None for place in places], 0)


def further_header_rows(header: Cells, below: Sequence[Cells]) -> int:
    """Survey programs put each question, and more, in rows of their own under the header."""
    for index, cells in enumerate(below[:2]):
        if any(str(cell).startswith('{"ImportId"') for cell in cells):  # Qualtrics.
            return index + 1
    if not below:
        return 0
    pairs = zip(header, below[0], strict=False)
    echoes = sum(plain(name) == plain(cell) for name, cell in pairs if not is_empty(name))
    return int(echoes > 1 or "Open-Ended Response" in below[0])  # The latter is SurveyMonkey's.
