"""The phrases that are built around numbers: amounts, ages, times and dates."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from cmvfuse.pipeline.amr.alignment.english import MONTH_OF, NUMBERS, SCALES
from cmvfuse.pipeline.amr.alignment.graph import Graph
from cmvfuse.pipeline.amr.alignment.spelling import Spelling, number_in

_LONGEST_NUMBER = 30
_CURRENCIES = ("$", "£", "€", "us$")
_SHORT_SCALES = ("k", "m", "mn", "bn")
_UNIT_SYMBOLS = {
    "km": ("kilometer",), "m": ("meter", "mile"), "cm": ("centimeter",), "mm": ("millimeter",),
    "ft": ("foot",), "kg": ("kilogram",), "g": ("gram",), "lb": ("pound",), "lbs": ("pound",),
    "oz": ("ounce",), "ml": ("milliliter",), "h": ("hour",), "hr": ("hour",), "hrs": ("hour",),
    "min": ("minute",), "mins": ("minute",), "yrs": ("year",), "gb": ("gigabyte",),
    "mb": ("megabyte",), "bucks": ("dollar",),
}  # fmt: skip
_RANGE_MARKS = ("to", "-", "\N{EN DASH}", "through", "until", "and")
_CLOCK_TIME = re.compile(
    r"(minutes (past|to|after|before) )?N( (o'clock|[ap]\.?m\.?))?"
    r"( in the (morning|afternoon|evening)| at night)?(?= |$)"
)


def numeric_phrases(
    words: Sequence[str], graph: Graph, stems: set[str], spelling: Spelling
) -> list[range]:
    """The candidates, which may overlap."""
    numbers = list(_numbers(words, stems))
    dates = list(_dates(words, graph, numbers))
    return [
        *numbers,
        *_quantities(words, graph, numbers, spelling),
        *dates,
        *_intervals(words, graph, [*numbers, *dates]),
    ]


def _numbers(words: Sequence[str], stems: set[str]) -> Iterator[range]:
    """Each number, of one word or several."""

    def is_number(position: int) -> bool:
        return position < len(words) and (
            words[position] in NUMBERS or words[position][:1].isdigit()
        )

    start = 0
    while start < len(words):
        end = start + 1
        if is_number(start):
            for last in range(start + 1, min(start + _LONGEST_NUMBER, len(words))):
                if not is_number(last):
                    after_large = NUMBERS.get(words[last - 1], 0) >= 100 or words[last - 1] == "-"
                    if words[last] != "-" and not (words[last] in ("and", ",") and after_large):
                        break
                elif f"{number_in(words[start : last + 1]):.15g}" in stems or (
                    last == end and words[last] in SCALES and str(NUMBERS[words[last]]) not in stems
                ):
                    end = last + 1
            yield range(start, end)
        start = end


def _quantities(
    words: Sequence[str], graph: Graph, numbers: Sequence[range], spelling: Spelling
) -> Iterator[range]:
    """A number with its unit, and with the *old* of an age."""
    units = {graph.nodes[edge.child].stem for edge in graph.edges if edge.role == ":unit"}
    has_age = any(edge.role == ":age" for edge in graph.edges)

    def past(position: int, is_wanted: Callable[[str], bool]) -> int:
        """The position after a wanted word, which a hyphen may lead to."""
        at = position + (position < len(words) and words[position] == "-")
        return at + 1 if at < len(words) and is_wanted(words[at]) else position

    def is_unit(word: str) -> bool:
        return word in ("%", "percent") or any(
            spelling.likeness(unit, word) or unit in _UNIT_SYMBOLS.get(word, ()) for unit in units
        )

    for number in numbers:
        start, end = number.start, number.stop
        if start and words[start - 1] in _CURRENCIES:
            start, end = start - 1, past(end, _SHORT_SCALES.__contains__)
        end = past(end, is_unit)
        yield range(start, past(end, "old".__eq__) if has_age else end)


def _dates(words: Sequence[str], graph: Graph, numbers: Sequence[range]) -> Iterator[range]:
    """Times of day, and months with their days and years."""
    roles = {
        edge.role for node in graph.nodes if node.label == "date-entity" for edge in node.below
    }
    if ":time" in roles:
        for number in numbers:
            after = " ".join(["N", *words[number.stop : number.stop + 5]])
            if time := _CLOCK_TIME.match(after):
                yield range(number.start, number.stop + time[0].count(" "))
    if ":dayperiod" in roles:
        for start, pair in enumerate(pairwise(words)):
            if pair[0] == "one" and pair[1] in ("morning", "afternoon", "evening", "night"):
                yield range(start, start + 2)
    if ":month" in roles:
        for month in (position for position, word in enumerate(words) if word in MONTH_OF):
            start, end = month, month + 1
            for number in numbers:
                if number.stop == month or (number.stop == month - 1 and words[month - 1] == "of"):
                    start = number.start
                elif number.start == end or (number.start == end + 1 and words[end] in (",", ".")):
                    end = number.stop
            yield range(start, end)


def _intervals(words: Sequence[str], graph: Graph, ends: Sequence[range]) -> Iterator[range]:
    """*5 to 7*, *September to November*."""
    if any(node.label == "date-interval" for node in graph.nodes):
        stops = {end.start: end.stop for end in sorted(ends, key=len)}
        for first in ends:
            if first.stop + 1 in stops and words[first.stop] in _RANGE_MARKS:
                yield range(first.start, stops[first.stop + 1])
