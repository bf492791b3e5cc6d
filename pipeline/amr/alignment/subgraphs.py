"""Subgraph alignment: every node to a span, first by matching and then by AMR's conventions."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto

from cmvfuse.pipeline.amr.alignment.conventions import CONCEPT_CUES
from cmvfuse.pipeline.amr.alignment.english import (
    ARTICLES,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    is_content,
)
from cmvfuse.pipeline.amr.alignment.evidence import lexical_evidence
from cmvfuse.pipeline.amr.alignment.matching import Matching
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.spelling import without_negation

_WRAPPERS = ("person", "thing")
_IMPLIED = (*PRONOUNS, "now", "today")
_NOUN_ENDINGS = ("er", "or", "ist", "ant", "ent", "ess", "ion", "ing", "s")
_OWNED = ("mine", "yours", "hers", "ours", "theirs")
_DETERMINERS = ARTICLES | POSSESSIVES
_NOT_LINKS = ("have-degree", "have-quant", "have-org-role", "have-rel-role", "say")
_MOST_NEIGHBOURS = 12
_FARTHEST_GUESS = 6
_LEAST_GUESS = -1.0


class Basis(Enum):
    """Why a fragment lies where it does."""

    MATCHED = auto()
    JOINED = auto()
    """Part of a neighbour's subgraph: the `person` of *waiter*, the negation of *unhappy*."""
    DUPLICATE = auto()
    """A second copy of a subgraph, as under ellipsis."""
    GUESSED = auto()
    """It resembles no word, but a word that nothing else accounts for lies by its neighbours."""
    WORDLESS = auto()
    """No word stands for it. It has a neighbour's span, or a punctuation mark."""


class Subgraphs:
    """Each fragment's span, in `places`, and the reason for it, in `bases`.

    A place is None only where nothing in the graph could be aligned.
    """

    def __init__(self, sentence: Sentence, model: AlignerModel) -> None:
        self._sentence, self._model = sentence, model
        self._evidence = lexical_evidence(sentence, model)
        matching = Matching(sentence, model, self._evidence)
        self.places, self._distance_score = matching.places, matching.distance_score
        self.bases = [Basis.WORDLESS if p is None else Basis.MATCHED for p in self.places]
        self._place(self._in_neighbours_word, Basis.JOINED)
        self._place(self._by_convention, Basis.JOINED)
        self._place(self._of_twin, Basis.DUPLICATE)
        self._put_originals_first()
        self._place(self._in_derived_noun, Basis.JOINED)
        self._place(self._in_possessive, Basis.JOINED)
        self._guess()
        self._place(self._at_preposition, Basis.GUESSED)
        self._place(self._by_convention, Basis.JOINED)
        sentence.fill_from_neighbours(self.places)
        for index, fragment in enumerate(sentence.fragments):
            if fragment.label == "multi-sentence":
                self.bases[index] = Basis.WORDLESS

    def span_of(self, node: int) -> int | None:
        return self.places[self._sentence.fragment_of[node]]

    def copy_numbers(self) -> list[int]:
        """For each fragment, 0 in a span's first subgraph, 1 in its first duplicate, and so on."""
        sentence = self._sentence
        numbers = [0] * len(self.places)
        seen = Counter[tuple[int | None, str]]()
        for fragment, basis in enumerate(self.bases):
            if basis is Basis.DUPLICATE:
                key = self.places[fragment], sentence.fragments[fragment].label
                seen[key] += 1
                numbers[fragment] = seen[key]
        for fragment, basis in enumerate(self.bases):
            if basis in (Basis.JOINED, Basis.WORDLESS):
                linked = (other for other, _, _ in sentence.links[fragment])
                hosts = (other for other in linked if self.places[other] == self.places[fragment])
                numbers[fragment] = min((numbers[host] for host in hosts), default=0)
        return numbers

    def _unplaced(self) -> list[int]:
        return [fragment for fragment, place in enumerate(self.places) if place is None]

    def _place(self, find: Callable[[int], int | None], basis: Basis) -> None:
        """Apply a rule from the leaves up and then from the top down."""
        unplaced = self._unplaced()
        for fragment in (*reversed(unplaced), *unplaced):
            if self.places[fragment] is None and (span := find(fragment)) is not None:
                self.places[fragment], self.bases[fragment] = span, basis

    def _near(self, fragment: int) -> Iterator[tuple[int, int]]:
        """The fragment's neighbours and then its siblings, each with its span."""
        links = self._sentence.links
        parents = [other for other, _, direction in links[fragment] if direction < 0]
        for source in (fragment, *parents):
            for other, _, _ in links[source][:_MOST_NEIGHBOURS]:
                if (place := self.places[other]) is not None:
                    yield other, place

    def _in_neighbours_word(self, fragment: int) -> int | None:
        """*lamplighter*, *never*, *twenty metres*: one span that spells several concepts."""
        sentence = self._sentence
        label = sentence.fragments[fragment].label
        for holder, span in self._near(fragment):
            text = sentence.texts[span]
            if label == "-" and self._is_negated_in(text, sentence.fragments[holder].label):
                return span
            if label == "possible" and text.endswith(("able", "ible", "ably", "ibly", "bility")):
                return span
            if span in self._evidence[fragment] and not self._twins(fragment, holder):
                return span
        return None

    def _is_negated_in(self, text: str, stem: str) -> bool:
        """True for `happy` in *unhappy*, but not for `increase` in *increased*."""
        if (positive := without_negation(text)) == text:
            return False
        likeness = self._model.spelling.likeness
        return likeness(stem, positive) > likeness(stem, text) or text in CONCEPT_CUES.get(stem, ())

    def _twins(self, one: int, other: int) -> bool:
        return self._sentence.fragments[one].label == self._sentence.fragments[other].label

    def _by_convention(self, fragment: int) -> int | None:
        sentence = self._sentence
        label = sentence.fragments[fragment].label
        nodes = sentence.graph.nodes
        top = nodes[sentence.fragments[fragment].nodes[0]]
        parent = top.above.parent if top.above else None
        host = top.child(":name")
        if top.label in ("have-degree-91", "have-quant-91"):
            host = top.child(":ARG2")
            if host is None and top.above and top.above.role == ":ARG2-of":
                host = parent
        elif top.label.endswith("-quantity"):
            host = top.child(":quant")
        elif label in _WRAPPERS and host is None:
            has_role = parent is not None and nodes[parent].label.endswith("-role-91")
            host = parent if has_role else self._described_by(fragment)
        elif label in PRONOUNS and parent is not None and nodes[parent].child(":mode") is None:
            host = parent if self._of_twin(fragment) is None else None
        elif label in _IMPLIED or (top.above and top.above.role in (":degree", ":polite", ":mode")):
            host = parent
        elif top.constant and parent is not None:
            host = parent if nodes[parent].label.endswith("-quantity") else None
        return None if host is None else self.span_of(host)

    def _described_by(self, fragment: int) -> int | None:
        """The child that names a bare `person` or `thing`: a role, a noun, or any predicate."""
        nodes = self._sentence.graph.nodes
        below = nodes[self._sentence.fragments[fragment].nodes[0]].below
        children = [e.child for e in below if e.role.endswith("-of") and not e.reentrant]

        def is_noun(child: int) -> tuple[bool, bool]:
            span = self.span_of(child)
            text = "" if span is None else self._sentence.texts[span]
            return nodes[child].label.endswith("-role-91"), text.endswith(_NOUN_ENDINGS)

        return max(children, key=is_noun, default=None)

    def _in_derived_noun(self, fragment: int) -> int | None:
        """*drawing* is the `picture` that is drawn, as well as the drawing of it."""
        sentence = self._sentence
        if sentence.graph.nodes[sentence.fragments[fragment].nodes[0]].is_frame:
            return None
        child = self._described_by(fragment)
        span = None if child is None else self.span_of(child)
        if span is None or not sentence.texts[span].removesuffix("s").endswith(_NOUN_ENDINGS):
            return None
        # Before a content word it is a modifier, and that word is the better guess.
        return None if any(map(is_content, sentence.texts[span + 1 : span + 2])) else span

    def _in_possessive(self, fragment: int) -> int | None:
        """*yours* stands for what is owned, too."""
        sentence = self._sentence
        nodes = sentence.graph.nodes
        below = nodes[sentence.fragments[fragment].nodes[0]].below
        owners = (nodes[edge.child].label for edge in below if edge.role == ":poss")
        forms = {form for owner in owners for form in PRONOUNS.get(owner, ()) if form in _OWNED}
        return next((span for span, text in enumerate(sentence.texts) if text in forms), None)

    def _at_preposition(self, fragment: int) -> int | None:
        """A frame that links two phrases: the `cause-01` of *die of thirst*."""
        sentence = self._sentence
        top = sentence.graph.nodes[sentence.fragments[fragment].nodes[0]]
        is_link = top.stem in CONCEPT_CUES or (top.above and top.above.role.endswith("-of"))
        if not (top.is_frame and is_link) or top.stem in _NOT_LINKS:
            return None
        for child, role, direction in sentence.links[fragment][:_MOST_NEIGHBOURS]:
            if direction > 0 and role.startswith(":ARG") and (span := self.places[child]):
                own = {self.places[other] for other, _, way in sentence.links[child] if way > 0}
                span -= 1
                while span and (span in own or sentence.texts[span] in _DETERMINERS):
                    span -= 1
                text, head = sentence.texts[span], sentence.fragments[child].nodes[0]
                is_infinitive = text == "to" and sentence.graph.nodes[head].is_frame
                if text in PREPOSITIONS and not is_infinitive and span not in self.places:
                    return span
        return None

    def _of_twin(self, fragment: int) -> int | None:
        """The span of the same concept elsewhere in the graph."""
        if self._sentence.fragments[fragment].label in (*_WRAPPERS, "and", "multi-sentence"):
            return None
        spans = [
            place
            for twin, place in enumerate(self.places)
            if place is not None
            and self.bases[twin] is Basis.MATCHED
            and self._twins(fragment, twin)
        ]
        return max(spans, key=lambda span: self._distance_score(fragment, span), default=None)

    def _put_originals_first(self) -> None:
        """Of two copies, the one written later is the duplicate."""
        for fragment, basis in enumerate(self.bases):
            if basis is Basis.DUPLICATE:
                for later in range(fragment + 1, len(self.bases)):
                    if self.places[later] == self.places[fragment] and self._twins(fragment, later):
                        self.bases[fragment], self.bases[later] = self.bases[later], basis
                        if self.bases[fragment] is not Basis.DUPLICATE:
                            break

    def _guess(self) -> None:
        """Pair concepts and content words that are both left over, the likeliest pairs first."""
        sentence = self._sentence
        taken = set(self.places)
        free = {
            span: math.log(1 / self._model.idleness(text) - 1)
            for span, text in enumerate(sentence.texts)
            if span not in taken and any(map(is_content, text.split()))
        }
        pairs = []
        for fragment in self._unplaced():
            label = sentence.fragments[fragment].label
            top = sentence.graph.nodes[sentence.fragments[fragment].nodes[0]]
            if label in CONCEPT_CUES or top.label.endswith("-91") or label[:1].isdigit():
                continue  # These have their own words, or none.
            reach = range(-_FARTHEST_GUESS, _FARTHEST_GUESS + 1)
            nearby = {span + step for _, span in self._near(fragment) for step in reach}
            for span in sorted(nearby & free.keys()):
                pairs.append((free[span] + self._distance_score(fragment, span), fragment, span))
        for score, fragment, span in sorted(pairs, key=lambda pair: -pair[0]):
            if score > _LEAST_GUESS and self.places[fragment] is None and span not in taken:
                self.places[fragment], self.bases[fragment] = span, Basis.GUESSED
                taken.add(span)
