"""What the readers give: texts and their aspects. Offsets count characters, end exclusive."""

from dataclasses import dataclass, field
from typing import Any, Literal

Polarity = Literal["negative", "neutral", "positive"]
POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive")

Row = dict[str, Any]
"""One sentence's columns, as named in `cmvfuse.formats.schema`."""


@dataclass(frozen=True, slots=True)
class Aspect:
    """A span of a text: `text[start:end] == term`."""

    term: str
    start: int
    end: int
    polarity: Polarity | None = None


@dataclass(frozen=True, slots=True)
class Opinion:
    """Words that carry a verdict: `text[start:end] == term`."""

    term: str
    start: int
    end: int
    polarity: Polarity | None = None
    aspect: int | None = None
    """The place in its text's `aspects` of what it judges, or None if the text does not name it."""


@dataclass(frozen=True, slots=True)
class Text:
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
