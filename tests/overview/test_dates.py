from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.overview import periods
from cmvfuse.overview.dates import read_date

DAYS = st.dates(date(1990, 1, 1), date(2060, 12, 31))
SPELLINGS = {
    "day-first": ["%d/%m/%Y", "%-d.%-m.%y", "%d-%m-%Y %H:%M", "%d. %m. %Y", "%d/%m/%Y, 23:59:59"],
    "month-first": ["%m/%d/%Y", "%-m/%-d/%y 1:05 PM", "%m-%d-%Y", "%a %m/%d/%Y 10:00:00 AM EST"],
    "year-first": ["%y/%m/%d"],
}
IN_ANY_ORDER = [
    *("%Y-%m-%d", "%Y/%-m/%-d", "%Y.%m.%d", "%Y%m%d", "%Y%m%dT101500Z", "%Y年%-m月%-d日"),
    *("%Y-%m-%dT23:30:00Z", "%Y-%m-%dT23:30:00.123-08:00", "%Y-%m-%d 00:10:00 +0900"),
    *("%Y-%m-%d 10:00:00 UTC", "%Y-%m-%d 10:00:00.123456+00:00", "%Y/%m/%d 3:04:05 PM GMT+1"),
    *("%B %-d, %Y", "%b. %d %Y", "%-d %B %Y", "%d-%b-%y", "%d%b%Y", "%Y-%b-%d", "%-dth of %B %Y"),
    *("%A, %B %-dth, %Y at 9:15 am", "%a, %d %b %Y 10:00:00 GMT", "%a %b %d 20:19:24 +0000 %Y"),
    *("%a %b %d 20:19:24 PDT %Y", "%a %b %d %Y 10:00:00 GMT+0100 (Central European Time)"),
    *("Reviewed in the United Kingdom on %-d %B %Y", "%m %-d, %Y", "%d/%b/%Y:10:00:00 +0000"),
    *("%d%b%Y:10:00:00", "%Y%m%d101500", "%Y%m%d 10:15", "%Y-%m-%d-10.15.00"),
]


@given(DAYS)
def test_a_date_reads_back_from_each_spelling(day):
    for order, spellings in SPELLINGS.items():
        for spelling in spellings + IN_ANY_ORDER:
            assert read_date(day.strftime(spelling), order) == (day, "day"), spelling


@pytest.mark.parametrize(
    ("cells", "day", "precision"),
    [
        (["1709640000", "1709640000.5", "1709640000000", "45356", "45356.75"], "2024-03-05", "day"),
        (
            ["2024-03", "03/2024", "March 2024", "Mar-24", "Stayed March 2024"],
            "2024-03-01",
            "month",
        ),
        (["202403", "2024M03", "Mar '24"], "2024-03-01", "month"),
        (["2024-W10", "2024W10"], "2024-03-04", "week"),
        (["2024Q2", "Q2 2024"], "2024-04-01", "quarter"),
        (["2024"], "2024-01-01", "year"),
    ],
)
def test_counts_of_time_and_longer_periods(cells, day, precision):
    for cell in cells:
        assert read_date(cell, "day-first", numbers=True) == (date.fromisoformat(day), precision)


@pytest.mark.parametrize(
    "cell", ["5", "May", "2024-02-30", "1970-01-01", "9999-12-31", "3 weeks ago", "1.2.3", "10:15"]
)
def test_what_is_no_date(cell):
    assert read_date(cell, "day-first", numbers=True) is None


@given(DAYS)
def test_a_period_has_the_name_that_the_calendar_gives(day):
    monday = date.fromisocalendar(*day.isocalendar()[:2], 1)
    names = {
        "day": f"{day:%-d %b %Y}",
        "week": f"{monday:%-d %b %Y}",
        "month": f"{day:%b %Y}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": f"{day.year}",
    }
    assert {each: periods.name_of(periods.number_of(day, each), each) for each in names} == names
