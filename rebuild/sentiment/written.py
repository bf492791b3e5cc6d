"""The model-labelled reviews in `rebuild/reviews/`, whose README gives the notation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cmvfuse.formats.records import Aspect, Opinion, Polarity, Text
from cmvfuse.system.lines import read_lines

REVIEWS = Path(__file__).parents[1] / "reviews"

_MARK = re.compile(r"([\[{])([\d,]*)([-+=]) ([^\[\]{}]+)[\]}]")
_POLARITY: dict[str, Polarity] = {"-": "negative", "=": "neutral", "+": "positive"}
_INTENSIFIERS = re.compile(
    r"\b(?:(?:very|really|so|super|extremely|incredibly|absolutely|pretty|quite) )+$", re.IGNORECASE
)


def written_reviews(*, mentions: bool) -> Iterator[Text]:
    for path in sorted(REVIEWS.glob("*.txt")):
        for number, line in enumerate(read_lines(path), 1):
            yield read_marks(f"{path.stem}-{number}", line.rstrip("\n"), mentions=mentions)


def read_marks(name: str, line: str, *, mentions: bool) -> Text:
    """With `mentions`, a thing that is named without a verdict is a neutral aspect."""
    line, text, done = line.replace("\\n", "\n"), "", 0
    aspects: list[Aspect] = []
    places: dict[str, int | None] = {"": None}
    opinions: list[tuple[Opinion, str]] = []
    for mark in _MARK.finditer(line):
        bracket, numbers, sign, words = mark.groups()
        before = line[done : mark.start()]
        text, done = text + before + words, mark.end()
        start, end = len(text) - len(words), len(text)
        if bracket == "{":
            if stronger := _INTENSIFIERS.search(before):  # DMASTE's opinions include these.
                start -= len(stronger[0])
            opinion = Opinion(text[start:], start, end, _POLARITY[sign])
            opinions += [(opinion, number) for number in numbers.split(",")]
        elif numbers or mentions:
            if numbers:
                places[numbers] = len(aspects)
            aspects.append(Aspect(words, start, end, _POLARITY[sign]))
    linked = tuple(replace(opinion, aspect=places[number]) for opinion, number in opinions)
    return Text(name, text + line[done:], tuple(aspects), opinions=linked)
