"""Where a sentence's aspects and opinions are marked. They may overlap; HTML elements cannot."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cmvfuse.explain.paths import Span
from cmvfuse.explain.reviews import Sentence
from cmvfuse.formats.records import Polarity


class Stretch(NamedTuple):
    text: str
    polarity: Polarity | None
    """Of the shortest aspect that covers it."""
    ending: list[Polarity]
    """Of each aspect that ends with it."""
    opinion: Polarity | None
    """Of the shortest opinion that covers it."""


def stretches(sentence: Sentence) -> Iterator[Stretch]:
    """Cut the sentence at the bounds of its aspects and opinions."""

    def bounds(span: Span) -> tuple[int, int, Polarity]:
        assert span.polarity, "a text without a verdict has no spans in its sentence"
        start, end = (
            min(max(offset - sentence.start, 0), len(sentence.text))
            for offset in (span.start, span.end)
        )
        return start, end, span.polarity

    aspects, opinions = (
        sorted(found, key=lambda span: span[1] - span[0])
        for found in (map(bounds, sentence.aspects), map(bounds, sentence.opinions))
    )
    cuts = {0, len(sentence.text)} | {cut for span in aspects + opinions for cut in span[:2]}
    for left, right in pairwise(sorted(cuts)):
        over = [(end, polarity) for start, end, polarity in aspects if start <= left < end]
        ending = [polarity for end, polarity in over if end == right]
        opinion = next((polarity for start, end, polarity in opinions if start <= left < end), None)
        yield Stretch(sentence.text[left:right], over[0][1] if over else None, ending, opinion)
