"""What the readers give: texts and their aspects. Offsets count characters, end exclusive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

Polarity = str
"""The name of a class: one of `POLARITIES`, unless `ingest.classes` names others."""
POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive")
"""The usual classes, and the three sides that any classes fall on."""
CONFLICT = "conflict"
"""A label that drops its aspect."""

Row = dict[str, Any]
"""One sentence's columns, as named in `cmvfuse.formats.schema`."""


def sides(classes: Sequence[Polarity]) -> dict[Polarity, Polarity]:
    """Each class's side. They turn at `neutral`, between `negative` and `positive`, or halfway.

    >>> list(sides(["1", "2", "3", "4", "5"]).values())
    ['negative', 'negative', 'neutral', 'positive', 'positive']
    >>> list(sides(["negative", "positive", "superb"]).values())
    ['negative', 'positive', 'positive']
    """
    marks = (("neutral", "neutral"), ("negative", "positive"), (classes[0], classes[-1]))
    turn = next(sum(map(classes.index, pair)) / 2 for pair in marks if set(pair) <= set(classes))
    return {
        name: POLARITIES[1 + (place > turn) - (place < turn)] for place, name in enumerate(classes)
    }


def chances_by_side(chances: Mapping[Polarity, float]) -> dict[Polarity, float]:
    """From the probability of every class, in their order, to that of each side."""
    summed = dict.fromkeys(POLARITIES, 0.0)
    for name, side in sides(list(chances)).items():
        summed[side] += chances[name]
    return summed


class _PickledByFields:
    """A file's texts wait on disk as pickles, and a frozen dataclass's own way is much slower."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), attrgetter(*self.__slots__)(self)


@dataclass(frozen=True, slots=True)
class Aspect(_PickledByFields):
    """A span of a text: `text[start:end] == term`."""

    term: str
    start: int
    end: int
    polarity: Polarity | None = None


@dataclass(frozen=True, slots=True)
class Opinion(_PickledByFields):
    """Words that carry a verdict: `text[start:end] == term`."""

    term: str
    start: int
    end: int
    polarity: Polarity | None = None
    aspect: int | None = None
    """The place in its text's `aspects` of what it judges, or None if the text does not name it."""


@dataclass(frozen=True, slots=True)
class Text(_PickledByFields):
    """One review, as the user wrote it, with its aspects sorted by `start`."""

    id: str
    text: str
    aspects: tuple[Aspect, ...] = ()
    pretokenized: bool = False
    """The text is one sentence, and single spaces separate its words."""
    group: str | None = None
    """Shared by an ARTS item and its variants."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The input's other columns, which `predict` passes on."""
    opinions: tuple[Opinion, ...] = ()
    """Sorted by `start`. Only some formats mark them."""
