"""The groups of a `--by` column, and what stands out among them."""

import random
from datetime import UTC, date, datetime

import pytest

from cmvfuse.errors import InputError
from cmvfuse.overview import groups
from cmvfuse.overview.findings import find, place_of
from cmvfuse.overview.reviews import as_review
from cmvfuse.overview.summary import Summary
from tests.overview.made_up import THINGS, review


def grouped(cells, column="column", **options):
    reviews = [review(**{column: cell}) for cell in cells]
    [grouping] = groups.make_groupings(reviews, [column], **options)
    return [grouping.names[grouping.group_of(each)] for each in reviews]


def test_spellings_of_one_value_are_one_group():
    cells = ["Boots", "boots ", "Boots", 5, 5.0, "5", None, "", "N/A", float("nan")]
    assert grouped(cells) == ["Boots"] * 3 + ["5"] * 3 + ["(blank)"] * 4


def test_groups_are_in_natural_order():
    reviews = [review(shop=cell) for cell in ("Store 10", "10", "Store 9", "9.5", "Airport")]
    names = groups.make_groupings(reviews, ["SHOP"])[0].names
    assert names == ["9.5", "10", "Airport", "Store 9", "Store 10", "(blank)"]


def test_amounts_make_ranges_and_codes_do_not():
    ranges = [f"{low} to {low + 19}" for low in range(1, 100, 20) for _ in range(20)]
    assert grouped([*range(1, 101), "unknown"], "price") == [*ranges, "(no number)"]
    assert grouped(range(100), "storeId") == list(map(str, range(100)))
    assert grouped(["4.2.10", "4.3.11"], "app version") == ["4.2.10", "4.3.11"]


def test_past_the_limit_the_smallest_groups_are_pooled(monkeypatch):
    monkeypatch.setattr(groups, "MAX_GROUPS", 2)
    assert grouped("aabccd") == ["a", "a", groups.SMALLER, "c", "c", groups.SMALLER]


@pytest.mark.parametrize(("last", "month"), [("13/09/2024", "Apr"), ("09/13/2024", "Mar")])
def test_one_date_settles_the_order_of_its_whole_column(last, month):
    assert grouped(["03/04/2024"] * 500 + [last])[::500] == [f"{month} 2024", "Sep 2024"]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["03/04/2024", "05/11/2024", "2024-01-20"], 'whether "03/04/2024"'),
        (["13/04/2024", "04/13/2024"], 'day first, as in "13/04/2024", and with the month'),
    ],
)
def test_dates_in_doubt_are_refused_unless_the_order_is_given(cells, problem):
    with pytest.raises(InputError, match="--dates day-first") as refusal:
        grouped(cells)
    assert problem in str(refusal.value)
    assert grouped(cells, "date", order="day-first", period="month")[0] == "Apr 2024"


def test_years_of_two_digits_that_may_come_first_are_refused():
    cells = ["24/03/05", "24/07/19", "24/12/30"]
    with pytest.raises(InputError, match="--dates year-first"):
        grouped(cells)
    assert grouped(cells, order="year-first") == ["Mar 2024", "Jul 2024", "Dec 2024"]
    assert grouped(["05/03/24", "30/12/24"]) == ["Mar 2024", "Dec 2024"]


def test_dates_that_cannot_be_read_are_groups_with_a_note(capsys):
    assert grouped(["a week ago"], "Review Date") == ["a week ago"]
    assert "too few dates" in capsys.readouterr().err


def test_typed_dates_and_cells_without_one():
    cells = [date(2024, 1, 31), datetime(2024, 6, 1, 9, tzinfo=UTC), 1717232400, "soon", None]
    assert grouped(cells, "created_at") == ["Jan 2024", *["Jun 2024"] * 2, *["(no date)"] * 2]


def test_the_period_fits_the_span_and_the_dates():
    ends = {
        "2020-01-09": "9 Jan 2020",
        "2020-02-20": "17 Feb 2020",
        "2021-05-05": "May 2021",
        "2025-05-05": "Q2 2025",
        "2035-05-05": "2035",
        "2020-01": "Jan 2020",
    }
    assert {last: grouped(["2020-01-01", last])[1] for last in ends} == ends
    with pytest.raises(InputError, match="at most 160"):
        grouped(["2020-01-01", "2021-01-01"], period="day")
    with pytest.raises(InputError, match="needs dates"):
        grouped(["Boots"], period="day")


def standing_out(seed, cells, raised=()):
    """A fifth of 600 reviews complain of each theme; but of fit, half of those in `raised`."""
    draw, reviews = random.Random(seed), []
    for cell in draw.choices(cells, k=600):
        shares = dict.fromkeys(THINGS, 0.2) | {"fit": 0.5 if cell in raised else 0.2}
        themes = [theme for theme, share in shares.items() if draw.random() < share]
        reviews.append(review(*((theme, None, "bad", "negative", 1) for theme in themes), by=cell))
    [grouping] = groupings = groups.make_groupings(reviews, ["by"])
    summary = Summary(groupings)
    for each in reviews:
        summary.add(as_review(each, groupings))
    found = find(grouping, summary.groups[0], summary.subjects)
    return [(place_of(each, grouping), each.theme) for each in found if each.theme]


MONTHS = [f"2024-{month:02}" for month in range(1, 9)]


def test_a_real_difference_stands_out():
    assert standing_out(0, "12345", "2") == [("by 2", "fit")]
    assert standing_out(0, MONTHS, MONTHS[3:6]) == [("Apr 2024 to Jun 2024", "fit")]


def test_chance_seldom_stands_out():
    alarms = [standing_out(seed, cells) for seed in range(10) for cells in ("abcde", MONTHS)]
    assert sum(map(bool, alarms)) <= 1
