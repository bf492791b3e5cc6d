"""Dates as exports spell them. Times and time zones are passed over: the day is as written."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal, NamedTuple

Order = Literal["day-first", "month-first", "year-first"]
Period = Literal["day", "week", "month", "quarter", "year"]

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

_YEARS = range(1971, 2100)
"""Programs write 1970, 1900 or 9999 for a date that is missing."""
_LONGEST = 120
_UNIX_ZERO, _EXCEL_ZERO = date(1970, 1, 1), date(1899, 12, 30)
_EXCEL_DAYS = range(30_000, 60_000)
_UNIX_DIGITS = (9, 10, 12, 13, 15, 16, 18, 19)
"""In seconds, or thousandths of them, and so on."""
_MONTH_NUMBERS = {
    name[:length].lower(): number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)
}
_TIME = re.compile(r"(?:(?<=\d)t|\b)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:[+-][\d:]+)?")
_MONTH = rf"(?<![a-z])(?P<m>{'|'.join(_MONTH_NUMBERS)})(?![a-z])"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"[-/., ]+"
_END = r"(?![-/.]?\d)"
_PLAIN = [
    re.compile(pattern)
    for pattern in (
        rf"^\D{{0,12}}(?P<y>\d{{4}})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)(?:{_END}|-\d\d\.)",
        r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?:t\d{4}|t?\d{6})?z?$",
        r"^(?P<m>\d\d?) (?P<d>\d\d?), (?P<y>\d{4})$",
        rf"^(?P<y>\d{{4}}){_GAP}{_MONTH}(?:{_GAP}{_DAY})?{_END}",
        rf"(?<!\d){_DAY}(?: of)?[-/., ]*{_MONTH}[-/., ]*(?P<y>\d{{4}}|\d\d){_END}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}(?:[a-z]{{3,4}} )?(?P<y>\d{{4}}|\d\d){_END}",
        rf"^\D*?{_MONTH}{_GAP}(?P<y>\d{{4}})$",
        rf"^{_MONTH}(?:-| ?')(?P<y>\d\d)$",
        r"^(?P<y>\d{4})[-/m](?P<m>\d\d?)$",
        r"^(?P<y>\d{4})-?w(?P<w>\d\d?)$",
        r"^(?P<m>\d\d?)[-/](?P<y>\d{4})$",
        r"^(?P<y>\d{4})[- ]?q(?P<q>[1-4])$",
        r"^q(?P<q>[1-4])[-/ ](?P<y>\d{4})$",
    )
]
_THREE_NUMBERS = re.compile(rf"^\D{{0,12}}(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_END}")
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")


class Dated(NamedTuple):
    day: date
    precision: Period = "day"


def read_date(cell: str, order: Order, *, numbers: bool = False) -> Dated | None:
    """The date in a cell, if it has one.

    Args:
        order: how to read 03/04/2024.
        numbers: take a bare number for a year, a month, Excel's count of days, or Unix time.

    >>> read_date("Reviewed in Canada on March 5, 2024", "day-first").day
    datetime.date(2024, 3, 5)
    """
    if len(cell) > _LONGEST:
        return None
    cell = " ".join(_TIME.sub(" ", " ".join(cell.lower().split())).split())
    with suppress(ValueError, OverflowError):
        dated = _spelled(cell, order) or (_counted(cell) if numbers else None)
        return dated if dated and dated.day.year in _YEARS else None
    return None


def _spelled(cell: str, order: Order) -> Dated | None:
    if found := _THREE_NUMBERS.search(cell):
        first, _, second, third = found.groups()
        if order == "year-first":
            return Dated(date(_year(first), int(second), int(third)))
        day, month = (first, second) if order == "day-first" else (second, first)
        return Dated(date(_year(third), int(month), int(day)))
    for pattern in _PLAIN:
        if found := pattern.search(cell):
            parts = found.groupdict()
            if "w" in parts:
                return Dated(date.fromisocalendar(int(parts["y"]), int(parts["w"]), 1), "week")
            if "q" in parts:
                return Dated(date(int(parts["y"]), 3 * int(parts["q"]) - 2, 1), "quarter")
            number = _MONTH_NUMBERS.get(parts["m"]) or int(parts["m"])
            start = date(_year(parts["y"]), number, int(parts.get("d") or 1))
            return Dated(start, "day" if parts.get("d") else "month")
    return None


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 1900 if int(digits) >= 70 else 2000)


def _counted(cell: str) -> Dated | None:
    if not (found := _NUMBER.fullmatch(cell)):
        return None
    digits = found[1]
    if len(digits) == 4:
        return Dated(date(int(digits), 1, 1), "year")
    if len(digits) == 6:
        return Dated(date(int(digits[:4]), int(digits[4:]), 1), "month")
    if int(digits) in _EXCEL_DAYS:
        return Dated(_EXCEL_ZERO + timedelta(days=int(digits)))
    if len(digits) in _UNIX_DIGITS:
        seconds = int(digits[: 9 + len(digits) % 3])
        return Dated(_UNIX_ZERO + timedelta(seconds=seconds))
    return None
