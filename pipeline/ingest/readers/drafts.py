"""One text, from the records that speak of it to its checked aspects and opinions."""

import re
from operator import attrgetter
from typing import Any, NamedTuple

from cmvfuse.formats.records import CONFLICT, Aspect, Opinion, Text
from cmvfuse.pipeline.ingest.readers.entries import Entry, Fault, Mention, Tally
from cmvfuse.pipeline.ingest.readers.labels import Labels
from cmvfuse.pipeline.ingest.readers.matching import Matcher
from cmvfuse.pipeline.ingest.readers.offsets import Span
from cmvfuse.pipeline.ingest.readers.options import (
    CHARS_PER_ASPECT,
    MAX_ASPECT_CHARS,
    MAX_ASPECTS,
    MAX_TEXT_CHARS,
    ReadOptions,
)
from cmvfuse.pipeline.ingest.readers.records.cells import PLACEHOLDERS, is_empty, switching_off

_OFFSETS = attrgetter("start", "end")
_VISIBLE = re.compile(r"[^\s\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NULL_TERMS = PLACEHOLDERS | {"noaspectterm"}  # InstructABSA's.
_DIVIDED = "aspects kept without a polarity, since their opinions disagree"


class _Placed(NamedTuple):
    span: Span | None
    """None where the text does not name the aspect."""
    polarity: Any
    mention: Mention
    opinions: list[tuple[Span, Any]]


class Draft:
    """A text whose records are still arriving."""

    def __init__(
        self, first: Entry, number: int, options: ReadOptions, labels: Labels, tally: Tally
    ) -> None:
        self.first, self.number, self.records = first, number, 0
        self.cut_words = 0
        """How many more of its offsets without a term cut a word in two than do not."""
        self._options, self._labels, self._tally = options, labels, tally
        self._matcher = Matcher(first.text, tally, first.pretokenized or first.has_token_terms)
        self._placed: list[_Placed] = []

    def continues_with(self, entry: Entry) -> bool:
        if entry.id != self.first.id or entry.text != self.first.text:
            return False
        if entry.id is None:
            return bool(entry.mentions and self.first.mentions)
        return bool(entry.mentions or self.first.mentions or self._placed)

    def add(self, entry: Entry) -> None:
        _check_text(entry, len(self._placed) + len(entry.mentions))
        self._placed += [self._place(mention, entry) for mention in entry.mentions]
        self.records += 1
        if entry.columns != self.first.columns:
            self._merge_columns(entry.columns, self.first.columns)

    def _place(self, mention: Mention, entry: Entry) -> _Placed:
        span = polarity = None
        if not _is_null(mention, entry.text):
            try:
                span = self._matcher.place(mention)
                polarity = self._labels.read(mention.label)
            except Fault as fault:
                fault.other_fix = _other_fix(entry, "polarity" if span else "aspect")
                raise
            if mention.term is None and not mention.is_drawn:
                self.cut_words += 1 if self._matcher.cuts_word(span) else -1
        opinions = self._place_opinions(mention, span) if mention.opinions else []
        if span is None and not mention.opinions:
            self._tally["NULL targets dropped"] += 1
        return _Placed(span, polarity, mention, opinions)

    def _place_opinions(self, aspect: Mention, span: Span | None) -> list[tuple[Span, Any]]:
        placed = []
        for opinion in () if self._options.ignore_labels else aspect.opinions:
            try:
                words = self._matcher.place_opinion(opinion, span[0] if span else 0)
            except Fault:
                self._tally["opinions dropped, since their words are not in the text"] += 1
                continue
            label = aspect.label if opinion.label is None else opinion.label
            placed.append((words, self._labels.read(label)))
        return placed

    def _merge_columns(self, later: dict[str, Any], kept: dict[str, Any]) -> None:
        for name, value in later.items():
            if is_empty(kept.get(name)):
                kept[name] = value
            elif value != kept[name] and not is_empty(value):
                self._tally[f"values of {name} dropped for the one on the text's first row"] += 1

    def finish(self) -> Text:
        entry = self.first
        merged = self._merged()
        kept = [placed for placed in merged if placed.polarity != CONFLICT]
        if len(kept) < len(merged):
            self._tally["conflict aspects dropped"] += len(merged) - len(kept)
            self._tally["opinions dropped with a conflict aspect"] += sum(
                len(placed.opinions) for placed in merged if placed.polarity == CONFLICT
            )
        kept.sort(key=lambda placed: placed.span or (0, 0))
        aspects: list[Aspect] = []
        opinions: dict[Opinion, None] = {}
        for span, polarity, _, judging in kept:
            for (start, end), verdict in judging:
                if verdict != CONFLICT:
                    index = len(aspects) if span else None
                    opinions[Opinion(entry.text[start:end], start, end, verdict, index)] = None
            if span:
                shown = None if self._options.ignore_labels or polarity == _DIVIDED else polarity
                self._tally[_DIVIDED] += polarity == _DIVIDED
                aspects.append(Aspect(entry.text[span[0] : span[1]], *span, shown))
        _check_extent(aspects)
        if not entry.text.strip():
            self._tally["empty texts kept"] += 1
        return Text(
            id=str(self.number) if entry.id is None else entry.id,
            text=entry.text,
            aspects=tuple(aspects),
            pretokenized=entry.pretokenized or self._options.pretokenized,
            group=entry.group,
            columns=entry.columns,
            opinions=tuple(sorted(opinions, key=_OFFSETS)),
        )

    def _merged(self) -> list[_Placed]:
        """A span that its format repeats is one aspect, or a conflict if its labels clash.

        If the labels are those of its opinions, each is true, so the aspect stays for their sake.
        """
        if len(self._placed) < 2:
            return self._placed
        merged: list[_Placed] = []
        by_span: dict[Span, int] = {}
        judged = {placed.span for placed in self._placed if placed.mention.opinions}
        for placed in self._placed:
            if placed.span and self._matcher.must_give_way(placed.mention, placed.span):
                placed = placed._replace(span=self._matcher.place(placed.mention))
            index = by_span.setdefault(placed.span, len(merged)) if placed.span else len(merged)
            if index == len(merged) or not placed.mention.may_repeat:
                merged.append(placed)
                continue
            self._tally["repeated spans merged"] += 1
            earlier = merged[index]
            earlier.opinions.extend(placed.opinions)
            if placed.polarity not in (None, earlier.polarity):
                clash = _DIVIDED if placed.span in judged else CONFLICT
                merged[index] = earlier._replace(
                    polarity=clash if earlier.polarity else placed.polarity
                )
        return merged


def _is_null(mention: Mention, text: str) -> bool:
    """Whether the term is SemEval's NULL, or the N/A of a row that has no aspect."""
    term = (mention.term or "").strip()
    if term.lower() not in _NULL_TERMS:
        return False
    if term in ("NULL", "noaspectterm"):
        return mention.end == 0 or term not in text
    return not mention.end and is_empty(mention.label) and term.lower() not in text.lower().split()


def _other_fix(entry: Entry, role: str) -> str:
    """How to set aside the column that a fault came from."""
    roles = entry.roles or {}
    if role not in roles and "aspect" not in roles:
        return switching_off("start", "end", name=roles["start"]) if "start" in roles else ""
    role = role if role in roles else "aspect"
    return switching_off(role, name=roles[role])


def _check_text(entry: Entry, aspects: int) -> None:
    text = entry.text
    if len(text) > MAX_TEXT_CHARS:
        raise Fault(
            f"the text has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}",
            "split it into several texts.",
        )
    if aspects > MAX_ASPECTS and aspects > len(text) // CHARS_PER_ASPECT:
        limit = max(MAX_ASPECTS, len(text) // CHARS_PER_ASPECT)
        raise Fault(f"the text has more aspects than the limit of {limit:,}")
    if not text.isascii() and _SURROGATE.search(text):
        raise Fault("the text holds half of a surrogate pair, such as an emoji cut in two")
    if entry.mentions and not _VISIBLE.search(text):
        raise Fault("the text is empty, but has an aspect", "repeat the text on each row.")


def _check_extent(aspects: list[Aspect]) -> None:
    """Overlapping aspects must share a sentence, so the limit on one holds for them together."""
    start = end = 0
    for aspect in aspects:
        if aspect.start >= end:
            start = aspect.start
        end = max(end, aspect.end)
        if end - start > MAX_ASPECT_CHARS:
            raise Fault(
                f"the aspect at {start}, with any that overlap it, "
                f"is over {MAX_ASPECT_CHARS} characters long"
            )
