"""What `predict` returns."""

from dataclasses import dataclass, field, replace
from typing import Any

from cmvfuse.formats.records import POLARITIES, Polarity, chances_by_side, sides


@dataclass(frozen=True, slots=True)
class AspectPrediction:
    """A span, `text[start:end] == term`, and how the writer feels about it."""

    term: str
    start: int
    end: int
    polarity: Polarity | None
    """None, as are the probabilities, only if the text is in an `other_language`."""
    probabilities: dict[Polarity, float] | None
    probability: float | None = None
    """The chance that a found aspect is one. None for an aspect that was given."""
    theme: str | None = None
    """If themes were asked for: a theme's name, or "other". None in an `other_language`."""


@dataclass(frozen=True, slots=True)
class OpinionPrediction:
    """Words that carry a verdict, `text[start:end] == term`, once for each aspect they judge."""

    term: str
    start: int
    end: int
    polarity: Polarity
    probability: float
    aspect: int | None
    """A place in the text's `aspects`, or None if the text does not name what is judged."""
    theme: str | None = None
    """If themes were asked for: its aspect's theme, or else one of its own."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """One text, with its aspects and opinions sorted by `start`, and the input's other columns."""

    id: str
    text: str
    aspects: list[AspectPrediction]
    columns: dict[str, Any] = field(default_factory=dict)
    other_language: str | None = None
    """A code such as "es", if the text got no verdict because the model reads only English."""
    opinions: list[OpinionPrediction] = field(default_factory=list)
    classes: tuple[Polarity, ...] = field(default=POLARITIES, repr=False)
    """Those that the model tells apart, from worst to best."""

    def by_side(self) -> Prediction:
        """The same in negative, neutral and positive, whatever the model's classes."""
        if self.classes == POLARITIES:
            return self
        side = sides(self.classes)
        aspects = [
            replace(
                each,
                polarity=side[each.polarity],
                probabilities=chances_by_side(each.probabilities),
            )
            if each.polarity and each.probabilities
            else each
            for each in self.aspects
        ]
        opinions = [replace(each, polarity=side[each.polarity]) for each in self.opinions]
        return replace(self, aspects=aspects, opinions=opinions, classes=POLARITIES)
