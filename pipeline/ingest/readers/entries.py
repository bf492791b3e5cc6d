"""What each format's reader gives: records as the file states them, before they are checked."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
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
    per_category: bool = False
    """The format repeats a span for each of its categories."""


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


class Fault(InputError):
    """What is wrong with a record. A reader yields it to go on, and raises it if it cannot."""

    def __init__(self, problem: str, fix: str = "", place: str = "") -> None:
        super().__init__(problem, fix)
        self.place = place

    def at(self, place: str) -> "Fault":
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
