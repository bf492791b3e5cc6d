"""A prediction as a reader meets it: a review, and verdicts that each have a quote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from cmvfuse.formats.records import Polarity
from cmvfuse.formats.results import Prediction
from cmvfuse.overview.cells import as_cell, storable
from cmvfuse.overview.groups import Grouping
from cmvfuse.themes import OTHER

Span = tuple[int, int]
Outcome = Literal["verdicts", "nothing", "not-english"]

SURE = 0.7
"""A verdict with a lower probability is doubtful."""

_CONTEXT = 140
"""The most characters that a quote takes from either side of its marked words."""
_SENTENCE_END = re.compile(r"""[.!?…]+["'”’)]*(?=\s)|(?<=[a-z]{2})[.!?](?=[A-Z])|[\r\n]""")
_SPACE = re.compile(r"\s")


class Opinion(NamedTuple):
    span: Span
    polarity: Polarity
    """It may differ from its aspect's, as in "a lovely but small screen"."""


class Verdict(NamedTuple):
    """On an aspect, with the opinions that judge it; or an opinion that names no aspect."""

    theme: str
    polarity: Polarity
    probability: float
    quote: Span
    cut: tuple[bool, bool]
    """Whether the sentence goes on before the quote, and after it."""
    aspect: Span | None
    opinions: list[Opinion]

    @property
    def doubtful(self) -> bool:
        return self.probability < SURE


class Review(NamedTuple):
    id: str
    text: str
    columns: dict[str, str]
    groups: list[int]
    """Its place in each grouping."""
    other_language: str | None
    verdicts: list[Verdict]

    @property
    def outcome(self) -> Outcome:
        return "verdicts" if self.verdicts else "not-english" if self.other_language else "nothing"

    def words(self, span: Span) -> str:
        return self.text[span[0] : span[1]]


def as_review(prediction: Prediction, groupings: Sequence[Grouping]) -> Review:
    return Review(
        storable(prediction.id),
        storable(prediction.text),
        {as_cell(name): as_cell(value) for name, value in prediction.columns.items()},
        [grouping.group_of(prediction) for grouping in groupings],
        prediction.other_language,
        sorted(_verdicts(prediction.by_side()), key=lambda verdict: verdict.quote),
    )


def _verdicts(prediction: Prediction) -> Iterator[Verdict]:
    judging: dict[int, list[Opinion]] = defaultdict(list)
    for each in prediction.opinions:
        opinion = Opinion((each.start, each.end), each.polarity)
        if each.aspect is None:
            quote = _quote(prediction.text, [opinion.span])
            yield Verdict(
                _theme(each.theme), each.polarity, each.probability, *quote, None, [opinion]
            )
        else:
            judging[each.aspect].append(opinion)
    for place, aspect in enumerate(prediction.aspects):
        if aspect.polarity and aspect.probabilities:
            is_one = 1.0 if aspect.probability is None else aspect.probability
            chance = min(aspect.probabilities[aspect.polarity], is_one)
            span, opinions = (aspect.start, aspect.end), judging[place]
            quote = _quote(prediction.text, [span, *(opinion.span for opinion in opinions)])
            yield Verdict(_theme(aspect.theme), aspect.polarity, chance, *quote, span, opinions)


def _theme(name: str | None) -> str:
    return storable(name or OTHER)


def _quote(text: str, marks: list[Span]) -> tuple[Span, tuple[bool, bool]]:
    """The sentence around the marks, cut between words where it is long."""
    first, last = min(start for start, _ in marks), max(end for _, end in marks)
    start, end = max(0, first - _CONTEXT), min(len(text), last + _CONTEXT)
    before = [stop.end() for stop in _SENTENCE_END.finditer(text, start, first + 1)]
    before = [stop for stop in before if stop <= first]
    after = _SENTENCE_END.search(text, last - 1, end)
    cut = not before and start > 0, not after and end < len(text)
    start, end = before[-1] if before else start, after.end() if after else end
    if cut[0] and (space := _SPACE.search(text, start, first)):
        start = space.end()
    if cut[1]:
        end = max(last, text.rfind(" ", last, end))
    start = first - len(text[start:first].lstrip())
    return (start, last + len(text[last:end].rstrip())), cut


def quote_pieces(review: Review, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """The quote in pieces, each with its part: an opinion's polarity, "aspect", or ""."""
    marks: list[tuple[Span, str]] = [*verdict.opinions]
    marks += [(verdict.aspect, "aspect")] if verdict.aspect else []
    bounds = sorted({*verdict.quote, *(bound for span, _ in marks for bound in span)})
    if verdict.cut[0]:
        yield "…", ""
    for start, end in pairwise(bounds):
        parts = (part for span, part in marks if span[0] <= start < span[1])
        yield review.text[start:end], next(parts, "")
    if verdict.cut[1]:
        yield "…", ""
