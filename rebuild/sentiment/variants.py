"""Changes that bring a public set's texts nearer to what users bring."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cmvfuse.formats.records import Aspect, Opinion, Text
from cmvfuse.pipeline.ingest.segmentation import text_rows

_PRONOUN = re.compile(
    r"(?:it|its|they|them|their|this|that|these|those|he|she|him|her|ones?|everything)(?: ?'\w+)?",
    re.IGNORECASE,
)
_TOKENISERS_SPACE = re.compile(
    r" (?=[.,!?;:%)]|n't\b|' ?(?:s|t|re|ve|ll|d|m)\b)|(?<=[($]) |(?<= ') (?=(?:s|t|re|ve|ll|d|m)\b)"
)


def as_typed(text: Text) -> Text:
    """Without the spaces that a tokeniser put in, as in "it doesn 't ( yet ) ."."""
    gaps = [space.start() for space in _TOKENISERS_SPACE.finditer(text.text)]
    typed = _TOKENISERS_SPACE.sub("", text.text)

    def moved[Span: (Aspect, Opinion)](span: Span) -> Span:
        start, end = (at - int(np.searchsorted(gaps, at)) for at in (span.start, span.end))
        return replace(span, term=typed[start:end], start=start, end=end)

    aspects, opinions = tuple(map(moved, text.aspects)), tuple(map(moved, text.opinions))
    return replace(text, text=typed, aspects=aspects, opinions=opinions)


def without_pronouns(text: Text) -> Text:
    """A pronoun names nothing, so its opinions become unnamed ones."""
    kept = [at for at, aspect in enumerate(text.aspects) if not _PRONOUN.fullmatch(aspect.term)]
    places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    opinions = tuple(replace(one, aspect=places.get(one.aspect)) for one in text.opinions)
    return replace(text, aspects=tuple(text.aspects[at] for at in kept), opinions=opinions)


def without_opinions(text: Text) -> Text:
    return replace(text, opinions=())


def lone_sentences(text: Text) -> Iterator[Text]:
    """The sentences that no link leaves or enters, each as a text. Many have no opinion."""
    rows = text_rows(text, "")
    for row in rows if len(rows) > 1 else ():
        start, end = row["word_starts"][0], row["word_ends"][-1]
        aspects = [at for at, one in enumerate(text.aspects) if start <= one.start < end]
        opinions = [one for one in text.opinions if start <= one.start < end]
        named = [one for one in text.opinions if one.aspect is not None]
        if all((one in opinions) == (one.aspect in aspects) for one in named):
            places: dict[int | None, int] = {old: new for new, old in enumerate(aspects)}
            yield Text(
                f"{text.id}@{start}",
                text.text[start:end],
                tuple(_shifted(text.aspects[at], start) for at in aspects),
                opinions=tuple(
                    replace(_shifted(one, start), aspect=places.get(one.aspect)) for one in opinions
                ),
            )


def _shifted[Span: (Aspect, Opinion)](span: Span, origin: int) -> Span:
    return replace(span, start=span.start - origin, end=span.end - origin)
