"""Finding where in its text an aspect lies."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from cmvfuse.pipeline.ingest.readers.entries import Fault, Mention, Tally, quoted
from cmvfuse.pipeline.ingest.readers.offsets import Span, Units, count_tokens
from cmvfuse.pipeline.ingest.readers.options import MAX_ASPECT_CHARS, MAX_ASPECTS, MAX_TEXT_CHARS

# Thai, Lao, Burmese, Khmer, kana, Chinese and Korean: no space marks where a word ends.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
_QUOTES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


class Matcher:
    """Places the aspects of one text, remembering which occurrences earlier ones took."""

    def __init__(self, text: str, tally: Tally, is_tokens: bool) -> None:
        self._text, self._tally, self._is_tokens = text, tally, is_tokens
        self._whole_words: dict[str, list[Span]] = {}
        self._taken: set[Span] = set()
        self._stated: set[Span] = set()

    @cached_property
    def _units(self) -> Units:
        return Units(self._text)

    def place(self, mention: Mention) -> Span:
        span = self._find(mention)
        if mention.is_drawn:  # A double click takes the space after a word too.
            marked = self._text[span[0] : span[1]]
            span = span[1] - len(marked.lstrip()), span[0] + len(marked.rstrip())
        self._taken.add(span)
        if not mention.is_bare:
            self._stated.add(span)
        return span

    def must_give_way(self, mention: Mention, span: Span) -> bool:
        """Whether a term without offsets took an occurrence that a later row then pointed at."""
        return (
            mention.is_bare
            and span in self._stated
            and not self._taken >= set(self._occurrences((mention.term or "").strip()))
        )

    def place_opinion(self, opinion: Mention, near: int) -> Span:
        """Words without offsets are looked for around the aspect that they judge."""
        if opinion.term is None or opinion.start is not None:
            return self._find(opinion)
        term = opinion.term.strip()
        found = len(term) <= MAX_ASPECT_CHARS and self._nearest(term, near, whole=True)
        if not found:
            raise Fault(f"the opinion {quoted(term)} is not in the text")
        return found

    def cuts_word(self, span: Span) -> bool:
        return not self._is_whole(span)

    def _find(self, mention: Mention) -> Span:
        term, start, end = mention.term, mention.start, mention.end
        if mention.is_drawn and start is not None and end is not None:
            start, end = self._as_characters((start, end), term)
        if term is None:
            return self._by_offsets_alone(start, end)
        if len(term) > MAX_ASPECT_CHARS:
            raise Fault(f"the aspect {quoted(term)} is over {MAX_ASPECT_CHARS} characters long")
        if start is None and end is not None:
            start = end - len(term.strip())
        if start is not None:
            return self._by_offsets(term, start, end)
        if mention.ordinal is not None:
            return self._by_ordinal(term.strip(), mention.ordinal)
        return self._by_words(term.strip(), mention.may_repeat)

    def _as_characters(self, span: Span, term: str | None) -> Span:
        """Browsers count UTF-16 units, but some programs convert: take the reading that fits."""
        converted = self._units.from_utf16(span)
        if converted == span or self._fits(converted, term) or not self._fits(span, term):
            return converted
        return span

    def _fits(self, span: Span, term: str | None) -> bool:
        marked = self._text[span[0] : span[1]]
        if term is not None:
            return marked == term
        return span[1] <= len(self._text) and not marked[:1].isspace() and self._is_whole(span)

    def _by_offsets_alone(self, start: int | None, end: int | None) -> Span:
        if start is None or end is None:
            raise Fault("an aspect has neither a term nor both its offsets")
        if not 0 <= start < end <= len(self._text) or self._text[start:end].isspace():
            raise Fault(
                f"the offsets {start} to {end} cover no word of a text "
                f"of {len(self._text)} characters"
            )
        return start, end

    def _by_offsets(self, term: str, start: int, end: int | None) -> Span:
        for spelling in (term, term.strip()):
            span = (start, start + len(spelling))
            if start >= 0 and end in (None, span[1]) and self._text.startswith(spelling, start):
                return span
        term = term.strip()
        if (
            end is not None
            and not self._is_tokens
            and (found := self._in_other_units(term, start, end))
        ):
            return found
        near = min(max(start, 0), len(self._text))
        # Offsets that touch an occurrence mean that one, even inside a word or in another case.
        touched = self._loose(term, near + 2 - len(term), near + 1)
        found = (
            min(touched, key=lambda span: abs(span[0] - near), default=None)
            or self._nearest(term, near, whole=True)
            or self._nearest(term, near, whole=False)
        )
        if found is None:
            raise self._absent(term)
        if found != (start, end):
            self._tally["aspects moved to the occurrence nearest their offsets"] += 1
        return found

    def _in_other_units(self, term: str, start: int, end: int) -> Span | None:
        """Where the term lies if its offsets count UTF-16 units or words."""
        if self._fits(span := self._units.from_utf16((start, end)), term):
            return span
        span = self._units.from_words((start, end))
        if self._text[span[0] : span[1]].replace(" ", "") != term.replace(" ", ""):
            # Words may be counted in many ways, but offsets this close cannot count characters.
            if not (0 <= end - start <= count_tokens(term) < len(term) and self._occurrences(term)):
                return None
            span = self._units.nearest_to_word(start, self._occurrences(term))
        self._tally["spans whose offsets count words"] += 1
        return span

    def _nearest(self, term: str, start: int, whole: bool) -> Span | None:
        """Look close by first, so that many aspects do not each go through a long text."""
        reach = 64
        while True:
            found = self._loose(term, start - reach, start + reach)
            spans = [span for span in found if not whole or self._is_whole(span)]
            if spans or reach > len(self._text):
                return min(spans, key=lambda span: abs(span[0] - start), default=None)
            reach *= 8

    def _by_ordinal(self, term: str, ordinal: int) -> Span:
        spans = self._exact(term) if term in self._text else self._loose(term)
        span = next(islice(spans, ordinal, None), None) if 0 <= ordinal < len(self._text) else None
        if span is None:
            raise Fault(
                f"the aspect {quoted(term)} does not occur at ordinal {ordinal}",
                "count its occurrences from 0.",
            )
        return span

    def _occurrences(self, term: str) -> list[Span]:
        if term not in self._whole_words:
            exact = self._whole(self._exact(term))
            self._whole_words[term] = exact or self._whole(self._loose(term))
        return self._whole_words[term]

    def _by_words(self, term: str, may_repeat: bool) -> Span:
        spans = self._occurrences(term)
        if not spans:
            raise self._absent(term)
        free = next((span for span in spans if may_repeat or span not in self._taken), None)
        if free is None:
            self._tally["aspects that repeat their term's last occurrence"] += 1
        elif len(spans) > 1:
            self._tally["aspects chosen among several occurrences, in order"] += 1
        return free or spans[-1]

    def _exact(self, term: str) -> Iterator[Span]:
        start = -1
        while (start := self._text.find(term, start + 1)) >= 0:
            yield start, start + len(term)

    def _loose(self, term: str, first: int = 0, last: int = MAX_TEXT_CHARS) -> Iterator[Span]:
        """Occurrences in any case, with any spaces, quotation marks or composition of accents."""
        forms = (term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term))
        patterns = (_pattern(form, self._is_tokens) for form in dict.fromkeys(forms))
        pattern = re.compile("|".join(patterns), re.IGNORECASE)
        while (found := pattern.search(self._text, max(first, 0))) and found.start() <= last:
            first = found.start() + 1
            yield found.span()

    def _whole(self, spans: Iterator[Span]) -> list[Span]:
        return list(islice(filter(self._is_whole, spans), MAX_ASPECTS))

    def _is_whole(self, span: Span) -> bool:
        return not (self._splits_word(span[0]) or self._splits_word(span[1]))

    def _splits_word(self, offset: int) -> bool:
        pair = self._text[max(offset - 1, 0) : offset + 1]
        return len(pair) == 2 and all(map(_is_word_character, pair))

    def _absent(self, term: str) -> Fault:
        if next(self._loose(term), None):
            return Fault(
                f"the aspect {quoted(term)} is not found as a whole word in {quoted(self._text)}",
                "give the whole word, or the aspect's start and end.",
            )
        return Fault(f"the aspect {quoted(term)} does not occur in {quoted(self._text)}")


def _pattern(term: str, is_tokens: bool) -> str:
    """Among tokens, spaces say only how a text was tokenised, and its terms may differ in that."""
    words = [[_QUOTES.get(mark) or re.escape(mark) for mark in word] for word in term.split()]
    if is_tokens:
        return r"\s*".join(mark for word in words for mark in word)
    return r"\s+".join(map("".join, words))


def _is_word_character(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    is_accent = unicodedata.category(character)[0] == "M" and character != "\ufe0f"  # Emoji style.
    return (character.isalnum() or is_accent) and not _UNSPACED.match(character)
