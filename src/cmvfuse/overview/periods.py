"""The days, weeks, months, quarters or years that a trend is counted in."""

from datetime import date, timedelta

from cmvfuse.overview.dates import MONTHS, Period

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_LONGEST_SPAN: dict[Period, int] = {"day": 21, "week": 75, "month": 3 * 366, "quarter": 9 * 366}
"""In days. Beyond it, the next period is used."""


def fitting_period(first: date, last: date) -> Period:
    days = (last - first).days
    return next((period for period, most in _LONGEST_SPAN.items() if days <= most), "year")


def periods_between(first: date, last: date, period: Period) -> range:
    """Their numbers, which count from the start of the calendar."""
    return range(number_of(first, period), number_of(last, period) + 1)


def number_of(day: date, period: Period) -> int:
    if period in _DAYS_IN:
        return (day.toordinal() - 1) // _DAYS_IN[period]  # The calendar starts on a Monday.
    return (12 * day.year + day.month - 1) // _MONTHS_IN[period]


def name_of(number: int, period: Period) -> str:
    """A week has the name of its Monday.

    >>> [name_of(number_of(date(2024, 5, 9), period), period) for period in ("week", "quarter")]
    ['6 May 2024', 'Q2 2024']
    """
    if period in _DAYS_IN:
        day = date.min + timedelta(days=number * _DAYS_IN[period])
        return f"{day.day} {MONTHS[day.month - 1][:3]} {day.year}"
    year, month = divmod(number * _MONTHS_IN[period], 12)
    within = {"month": f"{MONTHS[month][:3]} ", "quarter": f"Q{month // 3 + 1} ", "year": ""}
    return f"{within[period]}{year}"
