"""Where a sentence's aspects are marked. They may overlap, which HTML elements cannot."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cmvfuse.explain.reviews import Sentence
from cmvfuse.formats.records import Polarity
from cmvfuse.formats.results import AspectPrediction


class Stretch(NamedTuple):
    text: str
    polarity: Polarity | None
    """Of the shortest aspect that covers it."""
    ending: list[Polarity]
    """Of each aspect that ends with it."""


def stretches(sentence: Sentence, aspects: Sequence[AspectPrediction]) -> Iterator[Stretch]:
    """Cut the sentence at these aspects' bounds."""

    def place(offset: int) -> int:
        return min(max(offset - sentence.start, 0), len(sentence.text))

    spans = [(place(a.start), place(a.end), a.polarity) for a in aspects if a.polarity]
    spans.sort(key=lambda span: span[1] - span[0])
    cuts = {0, len(sentence.text)} | {cut for start, end, _ in spans for cut in (start, end)}
    for left, right in pairwise(sorted(cuts)):
        over = [(end, polarity) for start, end, polarity in spans if start <= left < end]
        ending = [polarity for end, polarity in over if end == right]
        yield Stretch(sentence.text[left:right], over[0][1] if over else None, ending)
