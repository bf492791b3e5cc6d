"""What stands out: groups or runs of periods that raise a topic more often than chance explains."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from cmvfuse.formats.records import Polarity
from cmvfuse.overview.groups import SMALLER, Grouping
from cmvfuse.overview.summary import FEWEST_REVIEWS, Tally

SIDES: tuple[Polarity, ...] = ("negative", "positive")
FALSE_ALARMS = 0.05
"""How often, at most, a column that makes no difference should show any finding."""

_HEADLINES = 4
_FEWEST_RAISING = 5
_LEAST_RATIO = 1.25
"""In a large file, a smaller difference can be real and still not matter."""


class Finding(NamedTuple):
    evidence: float
    theme: str | None
    """None for any."""
    polarity: Polarity
    first: int
    last: int
    """Places in the grouping. They differ only for dates."""
    raising: int
    read: int
    share_elsewhere: float


def find(grouping: Grouping, tallies: Sequence[Tally], subjects: Sequence[str]) -> list[Finding]:
    """The clearest first. With dates, a topic has at most one: its clearest run of periods."""
    tallies = tallies[:-1]  # Blank cells say nothing about the column.
    read = [0, *accumulate(tally.read for tally in tallies)]
    runs = [
        (first, last)
        for first, last in _runs(grouping)
        if FEWEST_REVIEWS <= read[last + 1] - read[first] <= read[-1] - FEWEST_REVIEWS
    ]
    topics = list(product([None, *subjects], SIDES))
    findings = []
    for topic in topics:
        counts = [0, *accumulate(tally.topics[topic] for tally in tallies)]
        found = []
        for first, last in runs:
            count, size = counts[last + 1] - counts[first], read[last + 1] - read[first]
            elsewhere = (counts[-1] - count) / (read[-1] - size)
            if count >= _FEWEST_RAISING and count / size >= _LEAST_RATIO * elsewhere:
                evidence = _evidence(count, size, counts[-1], read[-1])
                # Bonferroni's correction, since every topic is tried on every run.
                if math.erfc(math.sqrt(evidence)) / 2 * len(runs) * len(topics) < FALSE_ALARMS:
                    found.append(Finding(evidence, *topic, first, last, count, size, elsewhere))
        findings += sorted(found, reverse=True)[: 1 if grouping.period else None]
    return sorted(findings, key=lambda finding: -finding.evidence)


def headlines(findings: Sequence[Finding]) -> Iterator[Finding]:
    """The clearest few of each side. Those without a theme would crowd out the rest."""
    for side in SIDES:
        own = [finding for finding in findings if finding.polarity == side]
        general = [finding for finding in own if finding.theme is None]
        yield from [*general[:1], *(each for each in own if each.theme), *general[1:]][:_HEADLINES]


def _runs(grouping: Grouping) -> Iterator[tuple[int, int]]:
    groups = len(grouping.names) - 1
    for first in range(groups):
        if grouping.names[first] != SMALLER:
            yield from (
                (first, last) for last in range(first, groups if grouping.period else first + 1)
            )


def _evidence(count: int, size: int, total_count: int, total_size: int) -> float:
    """Half the G statistic of the 2 by 2 table, with Yates's correction."""
    inside = max(count - 0.5, size * total_count / total_size)
    apart = _log_likelihood(inside, size) + _log_likelihood(total_count - inside, total_size - size)
    return max(0.0, apart - _log_likelihood(total_count, total_size))


def _log_likelihood(count: float, size: int) -> float:
    return sum(part * math.log(part / size) for part in (count, size - count) if part > 0)


def place_of(finding: Finding, grouping: Grouping) -> str:
    """Its group's name, or its first and last periods."""
    ends = (grouping.label(end) for end in (finding.first, finding.last))
    return " to ".join(dict.fromkeys(ends))
