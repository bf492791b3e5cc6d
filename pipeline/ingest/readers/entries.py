"""What each format's reader gives: records as the file states them, before they are checked."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cmvfuse.errors import InputError


@dataclass(slots=True)
class Mention:
    """An aspect as the file gives it: a term, offsets, or both."""

    term: str | None = None
    start: int | None = None
    end: int | None = None
    ordinal: int | None = None
    label: Any = None
    may_repeat: bool = False
    """The format states a span again for each category, opinion or annotator: it is one aspect."""
    is_drawn: bool = False
    """It was marked with a mouse in a browser, which may count offsets in UTF-16 units."""
    opinions: Sequence[Mention] = ()
    """The words that judge it. One without a label has the aspect's."""

    @property
    def is_bare(self) -> bool:
        """Nothing says which occurrence of its term it is."""
        return self.start is None and self.end is None and self.ordinal is None


def unnamed(label: Any = None, opinions: Sequence[Mention] = ()) -> Mention:
    """What SemEval calls a NULL target: a verdict on something that the text does not name."""
    return Mention("NULL", 0, 0, label=label, opinions=opinions)


@dataclass(slots=True)
class Entry:
    """One record. `place` says where it is: "line 7"."""

    place: str
    text: str
    mentions: Sequence[Mention] = ()
    id: str | None = None
    pretokenized: bool = False
    group: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    has_token_terms: bool = False
    """Its terms are tokens joined by spaces, which the text may space otherwise."""
    roles: Mapping[str, Any] | None = None
    """For a record with named fields, the field that played each role."""


class Fault(InputError):
    """What is wrong with a record. A reader yields it to go on, and raises it if it cannot."""

    def __init__(self, problem: str, fix: str = "", place: str = "") -> None:
        super().__init__(problem, fix)
        self.place = place
        self.other_fix = ""
        """What to do instead if most records fail, so that the fault is hardly the record's."""

    def at(self, place: str) -> Fault:
        self.place = self.place or place
        return self


class FileFault(Fault):
    """A fault that skipping its record would not mend."""


Entries = Iterator[Entry | Fault]

Tally = Counter[str]
"""How often something was dropped, moved or chosen, by its description."""


def attach_labels(mentions: list[Mention], labels: list[Any], is_lenient: bool) -> None:
    """Give a record's aspects the labels that it lists apart from them."""
    if len(labels) == len(mentions):
        for mention, label in zip(mentions, labels, strict=True):
            mention.label = label
    elif not is_lenient:
        raise Fault(f"it has {len(mentions)} aspects but {len(labels)} labels")


def quoted(value: Any) -> str:
    """A value as a message shows it: on one line, and short."""
    shown = str(value)
    return json.dumps(shown if len(shown) <= 60 else f"{shown[:57]}...", ensure_ascii=False)
