"""Offsets that count something other than characters: UTF-16 units, or words."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

Span = tuple[int, int]

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"\S+")
_TOKEN = re.compile(r"\w+|\S")


def count_tokens(text: str) -> int:
    """The most pieces that a tokenizer is likely to make of a text."""
    return len(_TOKEN.findall(text))


def word_spans(text: str) -> list[Span]:
    """Where the words lie, if spaces alone separate them."""
    return [word.span() for word in _WORD.finditer(text)]


class Units:
    """Converts offsets into one text."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _wide(self) -> list[int]:
        """The characters that UTF-16 takes two units for, such as most emoji."""
        return [found.start() for found in _TWO_UNITS.finditer(self._text)]

    @cached_property
    def _wide_units(self) -> list[int]:
        return [offset + before for before, offset in enumerate(self._wide)]

    @cached_property
    def _words(self) -> list[Span]:
        return word_spans(self._text)

    @cached_property
    def _word_starts(self) -> list[list[int]]:
        """With punctuation as part of a word, and apart: a file does not say how it counts."""
        return [[found.start() for found in kind.finditer(self._text)] for kind in (_WORD, _TOKEN)]

    def to_utf16(self, span: Span) -> Span:
        start, end = (offset + bisect_left(self._wide, offset) for offset in span)
        return start, end

    def from_utf16(self, span: Span) -> Span:
        start, end = (offset - bisect_left(self._wide_units, offset) for offset in span)
        return start, end

    def from_words(self, span: Span) -> Span:
        """Empty if the text has no such words."""
        if not 0 <= span[0] < span[1] <= len(self._words):
            return 0, 0
        return self._words[span[0]][0], self._words[span[1] - 1][1]

    def nearest_to_word(self, word_index: int, spans: Iterable[Span]) -> Span:
        def distance(span: Span) -> list[int]:
            places = (bisect_left(starts, span[0]) for starts in self._word_starts)
            return sorted(abs(place - word_index) for place in places)

        return min(spans, key=distance)
