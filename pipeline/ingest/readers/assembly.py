"""The rules that hold for every format: from a file's records to checked texts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Aspect, Text
from cmvfuse.pipeline.ingest.readers.cells import PLACEHOLDERS, is_empty
from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Fault, FileFault, Mention, Tally
from cmvfuse.pipeline.ingest.readers.labels import CONFLICT, Labels
from cmvfuse.pipeline.ingest.readers.matching import Matcher, Span
from cmvfuse.pipeline.ingest.readers.options import (
    MAX_ASPECT_CHARS,
    MAX_ASPECTS,
    MAX_TEXT_CHARS,
    ReadOptions,
)
from cmvfuse.system.progress import note

FAULTS_SHOWN = 10
SKIPPED = "invalid records skipped"

_VISIBLE = re.compile(r"[^\s\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class _Draft:
    """A text whose records are still arriving."""

    first: Entry
    number: int
    matcher: Matcher
    placed: list[tuple[Span, Any, bool]] = field(default_factory=list)
    """Each aspect's span and polarity, and whether it stands for one category of several."""
    records: int = 0

    def continues_with(self, entry: Entry) -> bool:
        same = (entry.id, entry.text) == (self.first.id, self.first.text)
        return same and bool(entry.mentions and self.first.mentions)


class Assembly:
    """Turns the records of one source into texts, and gathers its faults."""

    def __init__(self, source: str, options: ReadOptions, tally: Tally) -> None:
        self._source, self._options, self._tally = source, options, tally
        self._labels = Labels(options, tally)
        self._faults: list[Fault] = []

    def texts(self, entries: Entries) -> Iterator[Text]:
        """Yield texts up to the first fault; then look for a few more faults, and raise them."""
        try:
            for draft in self._drafts(entries):
                try:
                    text = self._finish(draft)
                except Fault as fault:
                    self._reject(fault.at(draft.first.place))
                    continue
                if not self._faults:
                    yield text
            self._labels.finish()
        except Fault as fault:
            self._faults.append(fault)
            raise self._error() from None
        if self._faults:
            raise self._error(skippable=True)

    def _drafts(self, entries: Entries) -> Iterator[_Draft]:
        draft = None
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, Fault):
                self._reject(entry)
                continue
            if draft is None or not draft.continues_with(entry):
                if draft and draft.records:
                    yield draft
                draft = _Draft(entry, number, Matcher(entry.text, self._tally, entry.pretokenized))
            try:
                self._add(entry, draft)
            except Fault as fault:
                self._reject(fault.at(entry.place))
        if draft and draft.records:
            yield draft

    def _add(self, entry: Entry, draft: _Draft) -> None:
        if len(entry.text) > MAX_TEXT_CHARS:
            raise Fault(
                f"the text has {len(entry.text):,} characters; the limit is {MAX_TEXT_CHARS:,}",
                "split it into several texts.",
            )
        if len(draft.placed) + len(entry.mentions) > MAX_ASPECTS:
            raise Fault(f"the text has more aspects than the limit of {MAX_ASPECTS:,}")
        if not entry.text.isascii() and _SURROGATE.search(entry.text):
            raise Fault("the text holds half of a surrogate pair, such as an emoji cut in two")
        if entry.mentions and not _VISIBLE.search(entry.text):
            raise Fault("the text is empty, but has an aspect", "repeat the text on each row.")
        draft.placed += [
            (draft.matcher.place(mention), self._labels.read(mention.label), mention.per_category)
            for mention in entry.mentions
            if not self._is_null(mention, entry.text)
        ]
        draft.records += 1
        if entry.columns != draft.first.columns:
            self._merge_columns(entry.columns, draft.first.columns)

    def _is_null(self, mention: Mention, text: str) -> bool:
        """Whether the term is SemEval's NULL, or the N/A of a row that has no aspect."""
        term = (mention.term or "").strip()
        if term.lower() not in PLACEHOLDERS:
            return False
        if term == "NULL":
            is_null = mention.end == 0 or term not in text
        else:
            is_bare = not mention.end and is_empty(mention.label)
            is_null = is_bare and term.lower() not in text.lower().split()
        self._tally["NULL targets dropped"] += is_null
        return is_null

    def _merge_columns(self, later: dict[str, Any], kept: dict[str, Any]) -> None:
        for name, value in later.items():
            if is_empty(kept.get(name)):
                kept[name] = value
            elif value != kept[name] and not is_empty(value):
                self._tally[f"values of {name} dropped for the one on the text's first row"] += 1

    def _finish(self, draft: _Draft) -> Text:
        entry = draft.first
        aspects: list[Aspect] = []
        by_span: dict[Span, int] = {}
        for (start, end), polarity, per_category in draft.placed:
            index = by_span.setdefault((start, end), len(aspects))
            if index == len(aspects) or not per_category:
                aspects.append(Aspect(entry.text[start:end], start, end, polarity))
                continue
            self._tally["spans repeated per category merged"] += 1
            if aspects[index].polarity != polarity:
                aspects[index] = replace(aspects[index], polarity=CONFLICT)  # type: ignore[arg-type]
        kept = [aspect for aspect in aspects if aspect.polarity != CONFLICT]
        self._tally["conflict aspects dropped"] += len(aspects) - len(kept)
        kept.sort(key=lambda aspect: (aspect.start, aspect.end))
        _check_extent(kept)
        if self._options.ignore_labels:
            kept = [Aspect(aspect.term, aspect.start, aspect.end) for aspect in kept]
        self._tally["empty texts kept"] += not entry.text.strip()
        return Text(
            id=str(draft.number) if entry.id is None else entry.id,
            text=entry.text,
            aspects=tuple(kept),
            pretokenized=entry.pretokenized or self._options.pretokenized,
            group=entry.group,
            columns=entry.columns,
        )

    def _reject(self, fault: Fault) -> None:
        if isinstance(fault, FileFault):
            raise fault
        if self._options.skip_invalid:
            self._tally[SKIPPED] += 1
            note(f"{self._describe(fault)} (skipped)")
            return
        self._faults.append(fault)
        if len(self._faults) == FAULTS_SHOWN:
            raise self._error(skippable=True)

    def _describe(self, fault: Fault) -> str:
        where = ", ".join(filter(None, (self._source, fault.place)))
        return f"{where}: {fault.problem}" if where else fault.problem

    def _error(self, skippable: bool = False) -> InputError:
        problems = [self._describe(fault) for fault in self._faults]
        if len(problems) == FAULTS_SHOWN:
            problems.append("Reading stopped here; there may be more.")
        fixes = list(dict.fromkeys(fault.fix for fault in self._faults if fault.fix))
        if skippable and self._source:
            fixes.append("to leave such records out, pass --skip-invalid (`ingest.skip_invalid`).")
        return InputError("\n".join(problems), "\n  Fix: ".join(fixes))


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
