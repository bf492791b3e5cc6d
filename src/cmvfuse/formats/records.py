"""What the readers give: texts and their aspects. Offsets count characters, end exclusive."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

Polarity = Literal["negative", "neutral", "positive"]
POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive")

Row = dict[str, Any]
"""One sentence's columns, as named in `cmvfuse.formats.schema`."""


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
