"""The groups of each `--by` column: its values, ranges of its numbers, or periods of its dates."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, Protocol, get_args

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text
from cmvfuse.formats.results import Prediction
from cmvfuse.overview import periods
from cmvfuse.overview.cells import as_cell, as_number
from cmvfuse.overview.dates import Order, Period, read_date
from cmvfuse.overview.scratch import scratch_database
from cmvfuse.pipeline.ingest.readers.entries import quoted
from cmvfuse.pipeline.ingest.readers.records.cells import PLACEHOLDERS
from cmvfuse.pipeline.ingest.readers.records.columns import plain
from cmvfuse.system.progress import note

MAX_GROUPS = 1000
MAX_PERIODS = 160
BLANK, NO_NUMBER, NO_DATE = "(blank)", "(no number)", "(no date)"
SMALLER = "(all smaller groups)"

_MAX_NAME = 200
_MOST_SINGLE_NUMBERS = 24
_RANGES = 5
_SHARE_OF_NUMBERS = 0.9
_SHARE_OF_DATES, _SHARE_IF_NAMED = 0.8, 0.5
"""How much of a column must be dates: less, if its name says that it holds them."""
_DATE_WORDS = re.compile(
    r"date|time|epoch|(^| )(at|on|ts|day|year|when|created|updated|posted|submitted|published)( |$)"
)
_CODE_WORDS = re.compile(
    r"(^| )(id|no|nr|code|sku|ean|upc|asin|isbn|zip|version|build)( |$)"
    r"|(product|item|model|store|shop|branch|agent|room|flight|route)( number)?$"
)
_NO_VALUE = PLACEHOLDERS - {"none", "na"}  # These may be a plan and a region.
_DIGITS = re.compile(r"(\d+)")


class Values(Protocol):
    def __call__(self, by_size: bool = False) -> Iterator[tuple[str, int]]:
        """Each value of a column but the blank, with its count: the commonest or smallest first."""


@dataclass(frozen=True)
class Grouping:
    column: str
    names: list[str]
    """Of the groups, in the order to show them. The last takes the cells that fit no other."""
    find: Callable[[str], int | None]
    period: Period | None = None
    """For dates, what each group spans."""
    order: Order | None = None
    """How the dates were read, if it made a difference."""

    def label(self, place: int) -> str:
        """A name that can stand alone: "stars 5" for "5"."""
        name = self.names[place]
        is_bare = not self.period and as_number(name.partition(" to ")[0]) is not None
        return f"{self.column} {name}" if is_bare else name

    def group_of(self, review: Text | Prediction) -> int:
        cell = _cell_of(review, self.column)
        place = self.find(cell) if cell else None
        return len(self.names) - 1 if place is None else place


def make_groupings(
    reviews: Iterable[Text | Prediction],
    by: Sequence[str],
    order: Order | None = None,
    period: Period | None = None,
) -> list[Grouping]:
    """Settle each column's groups from all of its cells. `reviews` is read more than once."""
    groupings = []
    for column in _columns(reviews, by):
        with _values_of(reviews, column) as values:
            groupings.append(
                _by_date(column, values, order, period)
                or _by_range(column, values)
                or _by_value(column, values)
            )
    if period and not any(grouping.period for grouping in groupings):
        raise InputError("--period needs dates", "name a column of dates with --by.")
    return groupings


def _columns(reviews: Iterable[Text | Prediction], by: Sequence[str]) -> Iterable[str]:
    known = dict.fromkeys(
        str(name) for review in (reviews if by else ()) for name in review.columns
    )
    alike = {plain(name): name for name in ("id", *known)}
    for name in by:
        if name not in known and plain(name) not in alike:
            offered = ", ".join(map(quoted, list(known)[:40]))
            raise InputError(
                f"there is no column {quoted(name)} to compare by",
                (f"name one of {offered}. " if known else "add it to the file. ")
                + "A column that was read as the aspect or its label is kept as it is by "
                "`--column aspect=` or `--column polarity=`.",
            )
    return dict.fromkeys(name if name in known else alike[plain(name)] for name in by)


def _cell_of(review: Text | Prediction, column: str) -> str:
    cells: dict[Any, Any] = {"id": review.id} | {str(k): v for k, v in review.columns.items()}
    cell = " ".join(as_cell(cells.get(column)).split())[:_MAX_NAME]
    return "" if cell.lower() in _NO_VALUE else cell


@contextmanager
def _values_of(reviews: Iterable[Text | Prediction], column: str) -> Iterator[Values]:
    """They are counted on disk, since each review may have its own."""
    with scratch_database() as database:
        database.execute("CREATE TABLE cells (cell)")
        cells = ((cell,) for review in reviews if (cell := _cell_of(review, column)))
        database.executemany("INSERT INTO cells VALUES (?)", cells)
        database.execute("CREATE TABLE counts AS SELECT cell, count(*) n FROM cells GROUP BY cell")
        yield lambda by_size=False: database.execute(
            f"SELECT * FROM counts ORDER BY {'CAST(cell AS REAL)' if by_size else 'n DESC, cell'}"
        )


def _words_of(column: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column)).lower()


def _by_value(column: str, values: Values) -> Grouping:
    """Values that differ only in letter case are one, in its commonest spelling."""
    spellings: dict[str, str] = {}
    for cell, _ in values():
        if len(spellings) < MAX_GROUPS:
            spellings.setdefault(cell.casefold(), cell)
    pooled = any(cell.casefold() not in spellings for cell, _ in values())
    names = sorted(spellings.values(), key=_in_natural_order)
    places = {name.casefold(): place for place, name in enumerate(names)}
    return Grouping(
        column,
        [*names, *[SMALLER] * pooled, BLANK],
        lambda cell: places.get(cell.casefold(), len(names)),
    )


def _in_natural_order(name: str) -> tuple[float, list[Any]]:
    """Numbers by size, and "Store 9" before "Store 10"."""
    number, parts = as_number(name), _DIGITS.split(name.casefold())
    return (
        float("inf") if number is None else number,
        [int(part) if place % 2 else part for place, part in enumerate(parts)],
    )


def _by_range(column: str, values: Values) -> Grouping | None:
    """Many different amounts make ranges with about as many reviews in each."""
    few = not any(islice(values(), _MOST_SINGLE_NUMBERS, None))
    if few or _CODE_WORDS.search(_words_of(column)):
        return None
    left = sum(count for cell, count in values() if as_number(cell) is not None)
    if left < _SHARE_OF_NUMBERS * sum(count for _, count in values()):
        return None
    names: list[str] = []
    tops: list[float] = []
    lowest, held = None, 0
    for cell, count in values(by_size=True):
        if as_number(cell) is None:
            continue
        lowest, held = lowest or cell, held + count
        if held * (_RANGES - len(names)) >= left:
            names.append(cell if cell == lowest else f"{lowest} to {cell}")
            tops.append(float(cell))
            lowest, held, left = None, 0, left - held

    def find(cell: str) -> int | None:
        return None if (number := as_number(cell)) is None else bisect_left(tops, number)

    return Grouping(column, [*names, NO_NUMBER], find)


def _by_date(
    column: str, values: Values, order: Order | None, period: Period | None
) -> Grouping | None:
    words = _words_of(column)
    numbers = bool(_DATE_WORDS.search(words))
    if not numbers and _CODE_WORDS.search(words):  # Version 4.2.10 is no date.
        return None
    orders: Sequence[Order] = [order] if order else ["day-first", "month-first"]
    filled = dated = 0
    only: dict[Order, str] = {}
    either = None
    for cell, count in values():
        days = {each: day for each in orders if (day := read_date(cell, each, numbers=numbers))}
        filled, dated = filled + count, dated + count * bool(days)
        if len(days) < len(orders):
            only = dict.fromkeys(days, cell) | only
        elif len(set(days.values())) > 1:
            either = either or cell
    if not dated or dated < filled * (_SHARE_IF_NAMED if numbers else _SHARE_OF_DATES):
        if filled and "date" in words.split():
            note(f"The column {quoted(column)} has too few dates that can be read for a trend.")
        return None
    if not order and (order := _settled_order(column, only, either)):
        _refuse_if_year_first(column, values, order)
    return _by_period(column, values, order, period, numbers)


def _settled_order(column: str, only: dict[Order, str], either: str | None) -> Order | None:
    """None if no date depends on it.

    Args:
        only: for each order, a cell that no other can read.
        either: a cell that is a different date in each.
    """
    fix = "say which, with `--dates day-first` or `--dates month-first`."
    if len(only) > 1:
        raise InputError(
            f"the column {quoted(column)} has dates with the day first, as in "
            f"{quoted(only['day-first'])}, and with the month first, as in "
            f"{quoted(only['month-first'])}",
            f"write them all one way; or, to leave the others without a date, {fix}",
        )
    if either and not only:
        raise InputError(
            f"no date in the column {quoted(column)} shows whether {quoted(either)} has the day "
            "or the month first",
            fix,
        )
    return next(iter(only), None)


def _refuse_if_year_first(column: str, values: Values, order: Order) -> None:
    """24/03/05 to 24/12/30 also read day first, but then scatter over 25 years."""
    years, years_if_first, example = set(), set(), ""
    for cell, _ in values():
        if dated := read_date(cell, order):
            if not (other := read_date(cell, "year-first")):
                return
            years.add(dated.day.year)
            years_if_first.add(other.day.year)
            example = cell if other != dated else example
    if len(years_if_first) < len(years):
        raise InputError(
            f"the dates in the column {quoted(column)}, such as {quoted(example)}, may have the "
            "year first",
            f"say which, with `--dates year-first` or `--dates {order}`.",
        )


def _by_period(
    column: str, values: Values, order: Order | None, period: Period | None, numbers: bool
) -> Grouping:
    read = partial(read_date, order=order or "day-first", numbers=numbers)
    first, last = date.max, date.min
    precisions = set()
    for day, precision in filter(None, (read(cell) for cell, _ in values())):
        first, last = min(first, day), max(last, day)
        precisions.add(precision)
    wanted = period or periods.fitting_period(first, last)
    # A date that gives only its month cannot be put in a week.
    chosen = max(wanted, *precisions, key=get_args(Period).index)
    span = periods.periods_between(first, last, chosen)
    if len(span) > MAX_PERIODS:
        raise InputError(
            f"the column {quoted(column)} spans {len(span):,} {chosen}s, from {first} to {last}, "
            f"and a trend has at most {MAX_PERIODS}",
            "name a longer --period, or leave it out.",
        )

    def find(cell: str) -> int | None:
        dated = read(cell)
        return dated and periods.number_of(dated.day, chosen) - span.start

    names = [periods.name_of(number, chosen) for number in span]
    return Grouping(column, [*names, NO_DATE], find, chosen, order)
