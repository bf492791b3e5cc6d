"""The geometry of a sentence's drawings, in pixels. A drawing's views share one row of words.

`y` is 0 at the top of the words, and negative above them. Text is set in a monospaced font, so its
width is known without a browser.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len

from cmvfuse.explain.paths import Link, Span, graphs, plain_label, shortest_path, words_of
from cmvfuse.formats.records import Polarity, Row
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction
from cmvfuse.settings.training import Views

WORD_SIZE, LABEL_SIZE = 14, 11

_CELL = 0.61
"""A character's width, in font sizes. Emoji and Chinese characters take two."""
_LONGEST = 30
"""Characters shown of a word or a label."""
_PADDING, _GAP = 6, 4
_ARC_STEP, _PHRASE_STEP = 17, 19
_FOOT_SPACING = 7
_NARROWEST = 240
"""The room that a drawing has on a small phone."""


class Word(NamedTuple):
    text: str
    left: int
    width: int
    polarity: Polarity | None
    """Of the aspect or the opinion that it is part of."""
    is_aspect: bool

    @property
    def middle(self) -> int:
        return self.left + self.width // 2


class Shape(NamedTuple):
    """An arc from `start` to `end`, which is upright for a root; or a bar between them."""

    label: str
    start: int
    end: int
    y: int
    polarity: Polarity | None = None
    """Of an aspect that the arc touches."""


@dataclass(frozen=True)
class Drawing:
    words: list[Word]
    views: dict[str, list[Shape] | None]
    """None for a view that the sentence lacks."""

    @property
    def width(self) -> int:
        return self.words[-1].left + self.words[-1].width + _GAP

    @property
    def focus(self) -> int:
        """What a narrow screen opens at: the first aspect, leaning towards its opinions."""
        aspect = next((word for word in self.words if word.is_aspect), self.words[0])
        marked = [word for word in self.words if word.polarity] or [aspect]
        middle = (marked[0].left + marked[-1].left + marked[-1].width) // 2
        lean = max(_NARROWEST - aspect.width, 0) // 2
        return min(max(middle, aspect.middle - lean), aspect.middle + lean)


def draw(row: Row, aspects: Sequence[AspectPrediction]) -> Drawing:
    """The whole parses."""
    linked, phrases = graphs(row), row["constituents"]
    every = [link for links in linked.values() for link in links or []]
    words = _place_words(row, aspects, every, phrases or [])
    views = {view: None if links is None else _arcs(links, words) for view, links in linked.items()}
    bars = None if phrases is None else _bars(phrases, words)
    return Drawing(words, views | {"constituency": bars})


def draw_paths(
    row: Row, aspect: AspectPrediction, opinions: Sequence[OpinionPrediction], views: Views
) -> Drawing | None:
    """The paths from opinions to the aspect, or else its own links, in the first view with any."""
    own = words_of(aspect, row)
    for view, links in graphs(row).items():
        if not links or not getattr(views, view):
            continue
        if opinions:
            paths = (shortest_path(links, words_of(opinion, row), own) for opinion in opinions)
            chosen = list(dict.fromkeys(step.link for path in paths for step in path))
        else:
            chosen = [link for link in links if (link.source in own) != (link.target in own)]
        if chosen := [link._replace(label=plain_label(link.label)) for link in chosen]:
            words = _place_words(row, [*opinions, aspect], chosen, [])
            arcs = [arc._replace(polarity=aspect.polarity) for arc in _arcs(chosen, words)]
            return Drawing(words, {view: arcs})
    return None


def _place_words(
    row: Row, spans: Sequence[Span], links: Sequence[Link], phrases: Sequence[Row]
) -> list[Word]:
    """Set the words as close together as the labels over them allow."""
    texts = [_shorten(word) for word in row["words"]]
    widths = [_width(text, WORD_SIZE) for text in texts]
    alone = [(link.target, _shorten(link.label)) for link in links if link.source == link.target]
    alone += [(p["start"], _shorten(p["label"])) for p in phrases if p["end"] - p["start"] == 1]
    for word, label in alone:
        widths[word] = max(widths[word], _width(label, LABEL_SIZE))
    reaching = defaultdict(list)
    for source, label, target in links:
        if source != target:
            room = _width(_shorten(label), LABEL_SIZE) + 3 * _FOOT_SPACING
            reaching[max(source, target)].append((min(source, target), room))
    marked = {word: span for span in spans for word in words_of(span, row)}

    words: list[Word] = []
    left = _GAP
    for index, (text, width) in enumerate(zip(texts, widths, strict=True)):
        for other, room in reaching[index]:
            left = max(left, words[other].middle + room - width // 2)
        span = marked.get(index)
        polarity = span.polarity if span else None
        words.append(Word(text, left, width, polarity, isinstance(span, AspectPrediction)))
        left += width + _GAP
    return words


def _arcs(links: Sequence[Link], words: Sequence[Word]) -> list[Shape]:
    """Shorter arcs lie lower, and a root stands above all that passes over its word."""
    links = sorted(links, key=lambda link: abs(link.source - link.target) or len(words))
    spans = [
        (min(source, target), max(source, target)) if source != target else (source - 1, source + 1)
        for source, _, target in links
    ]
    levels, feet = _stack(spans), _feet(links, words)
    return [
        Shape(
            _shorten(label),
            feet[index, source],
            feet[index, target],
            -4 - _ARC_STEP * levels[index],
            words[target].polarity or words[source].polarity,
        )
        for index, (source, label, target) in enumerate(links)
    ]


def _feet(links: Sequence[Link], words: Sequence[Word]) -> dict[tuple[int, int], int]:
    """Where each link meets each of its words: side by side, so that nested arcs do not cross."""
    meeting = defaultdict(list)
    for index, (source, _, target) in enumerate(links):
        for word, other in {(source, target), (target, source)}:
            side = (other > word) - (other < word)
            meeting[word].append((side, -other, -side * index, index))
    feet = {}
    for word, ends in meeting.items():
        spacing = min(_FOOT_SPACING, words[word].width / len(ends))
        for place, (*_, index) in enumerate(sorted(ends)):
            feet[index, word] = round(words[word].middle + (place - (len(ends) - 1) / 2) * spacing)
    return feet


def _bars(phrases: Sequence[Row], words: Sequence[Word]) -> list[Shape]:
    """Each phrase lies at its height above the words, which is its depth in Eq 3."""
    upwards = phrases[::-1]
    levels = _stack([(phrase["start"], phrase["end"]) for phrase in upwards])
    bars = []
    for phrase, level in zip(upwards, levels, strict=True):
        first, last = words[phrase["start"]], words[phrase["end"] - 1]
        label = _shorten(phrase["label"])
        bars.append(Shape(label, first.left, last.left + last.width, 7 - _PHRASE_STEP * level))
    return bars


def _stack(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Drop the spans in order, each onto those that it overlaps. Their levels count from 1."""
    heights: dict[int, int] = {}
    levels = []
    for start, end in spans:
        levels.append(1 + max(heights.get(place, 0) for place in range(start, end)))
        heights |= dict.fromkeys(range(start, end), levels[-1])
    return levels


def _width(text: str, size: int) -> int:
    return round(max(cell_len(text), 1) * size * _CELL) + 2 * _PADDING


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
