"""Where the page's bars and points go."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cmvfuse.formats.records import Polarity
from cmvfuse.overview.findings import SIDES
from cmvfuse.overview.summary import Tally

_FEWEST_FOR_SCALE = 10
_NARROWEST_SIDE = 0.3


class BarScale(NamedTuple):
    reviews: float
    """How many fill the chart's width. Complaints and praise share the scale."""
    left: float
    """The share of that width for complaints."""


def bar_scale(whole: Tally, themes: Sequence[str]) -> BarScale:
    left, right = (max(1, *(whole.topics[theme, side] for theme in themes)) for side in SIDES)
    share = min(max(left / (left + right), _NARROWEST_SIDE), 1 - _NARROWEST_SIDE)
    return BarScale(max(left / share, right / (1 - share)), share)


class Point(NamedTuple):
    """`x` and `y` are in percent of the chart, from its top left."""

    place: int
    x: float
    y: float
    too_small: bool


class Trend(NamedTuple):
    top: float
    """The share at the top of the chart."""
    points: dict[Polarity, list[Point]]

    def lines(self, polarity: Polarity) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points[polarity]))


def trend(periods: Sequence[Tally], theme: str | None) -> Trend:
    """A period with a handful of reviews does not set the scale, and is left out if off it."""
    trusted = [period for period in periods if period.read >= _FEWEST_FOR_SCALE]
    highest = max(period.share(theme, side) for period in trusted or periods for side in SIDES)
    step = 0.02 if highest <= 0.1 else 0.1
    top = step * max(1, math.ceil(highest / step - 1e-9))
    return Trend(
        top,
        {
            side: [
                Point(
                    place, round(100 * (place + 0.5) / len(periods), 2), round(y, 2), each.too_small
                )
                for place, each in enumerate(periods)
                if each.read and (y := 100 * (1 - each.share(theme, side) / top)) > -1e-6
            ]
            for side in SIDES
        },
    )
