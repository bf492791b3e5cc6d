"""Giving fragments spans of their own, by lexical and distance probabilities."""

import math

from cmvfuse.pipeline.amr.alignment.english import PRONOUN_OF
from cmvfuse.pipeline.amr.alignment.model import NOTHING, AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence

_UNMATCHED = 0.017
"""A match must be likelier than this."""
_MOST_FOR_NEARNESS, _MOST_AGAINST_DISTANCE = 1.3, 2.8
"""Distance chooses among a fragment's words, but never outweighs a clear match."""
_FIRST_MENTION_BONUS = 3.0
_SWEEPS = 3
# These keep the work for each fragment bounded, however often a word is repeated.
_MOST_CANDIDATES = 24
_MOST_LINKS = 12
_MOST_FALLBACKS = 4


def _shortlist(found: dict[int, float], expected: float) -> list[int]:
    """The likeliest spans; among equals, those as far into the sentence as the fragment is."""
    ranked = sorted(found, key=lambda span: (-found[span], abs(span - expected)))
    return sorted(ranked[:_MOST_CANDIDATES])


class Matching:
    """At most one fragment for each span. `places` holds each fragment's span."""

    def __init__(
        self, sentence: Sentence, model: AlignerModel, evidence: list[dict[int, float]]
    ) -> None:
        self._sentence, self._model = sentence, model
        # A word that seldom stands idle is the better one to account for.
        floors = [_UNMATCHED * max(model.idleness(text), 0.1) ** 0.5 for text in sentence.texts]
        self._gains = [
            {
                span: math.log(found[span] / floors[span])
                for span in _shortlist(found, len(floors) * fragment / len(evidence))
            }
            for fragment, found in enumerate(evidence)
        ]
        self._favour_first_mentions()
        self._links = [self._links_of(fragment) for fragment in range(len(evidence))]
        self.places: list[int | None] = [None] * len(evidence)
        self._holders: dict[int, int] = {}

        # The surest go first, so that the doubtful have neighbours to measure their distance from.
        order = sorted((f for f, found in enumerate(evidence) if found), key=self._doubt)
        for _ in range(_SWEEPS):
            if not sum(self._improve(fragment) for fragment in order):
                break

    def distance_score(self, fragment: int, span: int) -> float:
        """How well a span suits a fragment, given where its neighbours in the graph lie."""
        return sum(
            self._model.distance_score(role, direction * (place - span))
            for neighbour, role, direction in self._links[fragment]
            if (place := self.places[neighbour]) is not None
        )

    def _links_of(self, fragment: int) -> list[tuple[int, str, int]]:
        """A neighbour that matches no word, such as an implied `person`, is looked through."""
        all_links = self._sentence.links
        links = []
        for link in all_links[fragment][:_MOST_LINKS]:
            links.append(link)
            if not self._gains[link[0]]:
                beyond = (other for other, _, _ in all_links[link[0]][:3] if other != fragment)
                links += ((other, NOTHING, 1) for other in beyond)
        return links[:_MOST_LINKS]

    def _favour_first_mentions(self) -> None:
        """A concept that is named several times belongs to its first mention."""
        sentence = self._sentence
        shared = {sentence.fragment_of[e.child] for e in sentence.graph.edges if e.reentrant}
        for fragment in shared:
            gains = self._gains[fragment]
            if len(gains) > 1:
                good = max(gains.values()) - 1
                first = min(span for span, gain in gains.items() if gain >= good)
                is_pronoun = sentence.texts[first] in PRONOUN_OF
                gains[first] += _FIRST_MENTION_BONUS if is_pronoun else _FIRST_MENTION_BONUS / 3

    def _doubt(self, fragment: int) -> float:
        best, second, *_ = *sorted(self._gains[fragment].values(), reverse=True), 0.0
        return second - 2 * best

    def _score(self, fragment: int, span: int | None) -> float:
        if span is None:
            return 0.0
        distance = self.distance_score(fragment, span)
        limit = _MOST_FOR_NEARNESS if distance > 0 else _MOST_AGAINST_DISTANCE
        return self._gains[fragment][span] + limit * distance / (abs(distance) + 1.5 * limit)

    def _pair_score(self, one: int, span: int | None, other: int, other_span: int | None) -> float:
        """The score of two fragments, were they at these spans."""
        places = self.places
        before = places[one], places[other]
        places[other] = None
        score = self._score(one, span)
        places[one] = span
        score += self._score(other, other_span)
        places[one], places[other] = before
        return score

    def _improve(self, fragment: int) -> bool:
        """Make the fragment's best move, which may send another to a second choice or to none."""
        current = self.places[fragment]
        if current is not None and len(self._gains[fragment]) == 1:
            return False
        staying = self._score(fragment, current)
        best, moves = 1e-9, dict[int, int | None]()
        for span in (*self._gains[fragment], None):
            holder = None if span is None else self._holders.get(span)
            if holder is None:
                if (change := self._score(fragment, span) - staying) > best:
                    best, moves = change, {fragment: span}
            elif holder != fragment:
                before = self._pair_score(fragment, current, holder, span)
                for fallback in self._fallbacks(holder, current):
                    change = self._pair_score(fragment, span, holder, fallback) - before
                    if change > best:
                        best, moves = change, {fragment: span, holder: fallback}
        for mover in moves:
            if (left := self.places[mover]) is not None:
                del self._holders[left]
        for mover, span in moves.items():
            self.places[mover] = span
            if span is not None:
                self._holders[span] = mover
        return bool(moves)

    def _fallbacks(self, fragment: int, vacated: int | None) -> list[int | None]:
        gains = self._gains[fragment]
        free = [span for span in gains if span not in self._holders][:_MOST_FALLBACKS]
        return [None, *free, *([vacated] if vacated in gains else [])]
