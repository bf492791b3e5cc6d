"""Values as spreadsheets and data frames store them."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from cmvfuse.formats.records import POLARITIES
from cmvfuse.pipeline.ingest.readers.entries import Fault, quoted
from cmvfuse.pipeline.ingest.readers.options import MAX_TEXT_CHARS

OUTPUT_COLUMNS = ("id", "text", "aspect", "start", "end", "polarity")
_PROBABILITY = "probability_"
PROBABILITY_COLUMNS = tuple(_PROBABILITY + polarity for polarity in POLARITIES)
FOUND_COLUMN = "aspect_probability"
THEME_COLUMN = "theme"

PLACEHOLDERS = frozenset({"null", "none", "nan", "na", "n/a", "#n/a", "\\n", "-", "–", "—"})
"""What people and programs write, in any case, in a cell that has no value."""

_NUMBER = re.compile(r"[+-]?\d{1,15}(?:\.\d+)?(?:[eE][+-]?\d{1,2})?")
_COMMA_ZERO = re.compile(r",00?$")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# NumPy prints no commas: this matches where an item ends, and the gap if another item follows.
_ITEM_END = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[\d\]}])(\s++(?=[^,:\]})]))?""")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def probability_column(polarity: str) -> str:
    return _PROBABILITY + "_".join(polarity.split())


def class_columns(names: Iterable[Any]) -> list[str]:
    """The probabilities of a model's own classes, which stand before `FOUND_COLUMN`."""
    names = list(names)
    before = names[: names.index(FOUND_COLUMN)] if FOUND_COLUMN in names else []
    return [name for name in before if str(name).startswith(_PROBABILITY)]


def predicted_columns(names: Collection[Any]) -> set[str]:
    """What our own tables say about one row's aspect, and so is not its text's to keep.

    A user's own `theme` stands after our columns, or is all there is.
    """
    ours = {*PROBABILITY_COLUMNS, *class_columns(names), FOUND_COLUMN}
    both = [name for name in names if name in (THEME_COLUMN, FOUND_COLUMN)]
    return ours | {THEME_COLUMN} if both == [THEME_COLUMN, FOUND_COLUMN] else ours


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and value != value)


def as_text(value: Any, role: str) -> str:
    """A cell's text. Spreadsheets turn a text or an id such as 7 into a number."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict | bytes):
        raise Fault(f"the {role} is not a string: {quoted(value)}")
    if is_empty(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def whole_number(cell: str) -> int | None:
    """Read 4, +4, 4.0, 4,0 or 4E+00."""
    cell = _COMMA_ZERO.sub("", cell.strip().replace("−", "-"))
    return int(float(cell)) if _NUMBER.fullmatch(cell) and float(cell).is_integer() else None


def as_offset(value: Any, role: str) -> int | None:
    if value is None or type(value) is int:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 10:
        return int(value)
    cell = as_text(value, role).strip()
    number = whole_number(cell)
    if number is None and cell and cell.lower() not in PLACEHOLDERS:
        fault = Fault(f"the {role} {quoted(cell)} is not a whole number")
        fault.other_fix = switching_off(*(["ordinal"] if role == "ordinal" else ["start", "end"]))
        raise fault
    return number


def switching_off(*roles: str, name: Any = None) -> str:
    """The advice for a column that has a role's name by chance."""
    options = " ".join(f"--column {role}=" for role in roles)
    column = "that column" if name is None else f"the column {quoted(name)}"
    return (
        f"if {column} means something else, pass `{options}` (`ingest.columns`) to keep it as is."
    )


def as_list(value: Any) -> list[Any] | None:
    """A list, or a cell that holds one as JSON, Python or NumPy prints it. Otherwise None."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, list | tuple) else None
    cell = value.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_constant=lambda name: None)
    if len(cell) > MAX_TEXT_CHARS:  # Python's parser takes hundreds of bytes for each one.
        return None
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return list(ast.literal_eval(_ITEM_END.sub(lambda end: end[1] + "," * bool(end[2]), cell)))
    return None


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
