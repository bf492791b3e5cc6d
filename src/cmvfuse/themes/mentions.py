"""What is known of each verdict that needs a theme: what is judged, how, and the words around."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction

_REACH = 80
"""In characters: how far a clause is followed to each side, and how much of a term is read."""
_MOST_OPINIONS = 4
_PRODUCT = "product"
_CLAUSE_END = re.compile(r"[,;.!?](?!\d)|[\n()]|<br|\s(?:-|but|and|though)\s", re.IGNORECASE)
_AFTER_HEAD = re.compile(r" (?:of|with|for|in|on|at) ")
_WORD = re.compile(r"[^\W\d_]{2,}")
_POINTING = re.compile(r"\bth(?:is|ese) (?:\w+ )?$", re.IGNORECASE)
_CAPITAL = re.compile(r"[^\W_] [A-Z]")
_PRONOUNS = frozenset({"it", "its", "they", "them", "this", "these", "that", "those", "he", "she"})


class Mention(NamedTuple):
    """All in lower case."""

    thing: str
    """Empty if the text does not name it."""
    opinions: tuple[str, ...]
    clause: str
    is_pointed_at: bool = False
    """As in "this tent"."""
    is_name: bool = False
    """It has a capital letter in the middle of a sentence."""

    @property
    def head(self) -> str:
        """The word that says what kind of thing it is: "place" in "sushi place in town"."""
        return (_WORD.findall(_AFTER_HEAD.split(self.thing)[0]) or [self.thing])[-1]

    def of_the_product(self, wholes: Container[str]) -> Mention:
        """Call the thing "product" if it is what the reviews are reviews of."""
        if self.head not in wholes:
            return self
        return self._replace(thing=_PRODUCT, clause=self.clause.replace(self.thing, _PRODUCT))


def mentions_of(prediction: Prediction) -> list[Mention]:
    """One for each aspect, and then one for each opinion that has no aspect."""
    if prediction.other_language:
        return []
    judging: dict[int | None, list[OpinionPrediction]] = defaultdict(list)
    for opinion in prediction.opinions:
        judging[opinion.aspect].append(opinion)
    text = prediction.text
    return [
        *(_named(text, aspect, judging[place]) for place, aspect in enumerate(prediction.aspects)),
        *(
            Mention("", (_plain(each.term),), _clause(text, each.start, each.end))
            for each in judging[None]
        ),
    ]


def wholes_among(mentions: Sequence[Mention]) -> list[str]:
    """What the reviews are reviews of. People write "this tent", but "the zip"."""
    counts = Counter(mention.head for mention in mentions if mention.thing)
    pointed = Counter(mention.head for mention in mentions if mention.is_pointed_at)
    fewest = max(2, counts.total() / 250)
    return [head for head, count in pointed.items() if count >= max(fewest, counts[head] / 4)]


def _named(text: str, aspect: AspectPrediction, opinions: Sequence[OpinionPrediction]) -> Mention:
    near = [each for each in opinions if abs(each.start - aspect.start) < _REACH]
    spans: list[AspectPrediction | OpinionPrediction] = [aspect, *near]
    clause = _clause(text, min(each.start for each in spans), max(each.end for each in spans))
    judged = tuple(_plain(each.term) for each in opinions[:_MOST_OPINIONS])
    thing = _plain(aspect.term)
    if thing in _PRONOUNS:
        return Mention("", judged, clause)
    before = text[max(aspect.start - _REACH, 0) : aspect.start]
    is_name = bool(_CAPITAL.search(before[-2:] + aspect.term[:_REACH]))
    return Mention(thing, judged, clause, bool(_POINTING.search(before)), is_name)


def _clause(text: str, start: int, end: int) -> str:
    end = min(end, start + 2 * _REACH)
    before = _CLAUSE_END.split(text[max(start - _REACH, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + _REACH])[0]
    return _plain(before + text[start:end] + after, 4 * _REACH)


def _plain(words: str, longest: int = _REACH) -> str:
    """The tokenizer refuses half of a surrogate pair, which JSON can hold."""
    return " ".join(words[:longest].encode(errors="ignore").decode().lower().split())
