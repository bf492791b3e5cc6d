"""Relation alignment: each edge between two subgraphs to the span that expresses it."""

import math
import re
from collections.abc import Iterator

from cmvfuse.pipeline.amr.alignment.conventions import ROLE_CUES
from cmvfuse.pipeline.amr.alignment.english import (
    ADVERBS,
    FIXED_EXPRESSIONS,
    POSSESSIVES,
    PREPOSITIONS,
    QUESTION_WORDS,
    SUBORDINATORS,
    is_content,
    is_punctuation,
)
from cmvfuse.pipeline.amr.alignment.graph import Edge
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.subgraphs import Basis, Subgraphs

_ARGUMENT = re.compile(r":(?:ARG\d|op\d+|snt\d+|domain)(-of)?")
_UNMARKED = (":polarity", ":degree", ":name", ":ord", ":unit", ":mode", ":polite", ":li", ":value")
_MARKERS = (
    (PREPOSITIONS | SUBORDINATORS).union(*ROLE_CUES.values())
    | {" ".join(expression) for expression in FIXED_EXPRESSIONS}
) - {"that", "'s", "'"}
_RELATIVES = QUESTION_WORDS | {"whether", "if"}
_LONGEST_REACH = 25
_COST_OF_A_STEP = 0.1
_COST_OF_A_COMMA = 0.6
_COST_OF_AN_OUTSIDER = 2.0
_LEAST_SCORE = math.log(0.008)


def plain_role(role: str) -> str:
    return role if role == ":consist-of" else role.removesuffix("-of")


def align_relations(
    sentence: Sentence, subgraphs: Subgraphs, model: AlignerModel
) -> dict[Edge, int]:
    """Arguments go to their predicate; others to a preposition or the like, or to the modifier."""
    node_at: dict[int, int] = {}
    for fragment, place in zip(sentence.fragments, subgraphs.places, strict=True):
        if place is not None:
            node_at.setdefault(place, fragment.nodes[0])
    aligned: dict[Edge, int] = {}
    candidates: list[tuple[float, Edge, int]] = []
    for edge in sentence.graph.edges:
        parent, child = subgraphs.span_of(edge.parent), subgraphs.span_of(edge.child)
        if parent is None or child is None:
            continue
        if parent == child and not _joins_copies(sentence, subgraphs, edge):
            continue
        if argument := _ARGUMENT.fullmatch(edge.role):
            aligned[edge] = child if argument[1] else parent
            continue
        is_relative = edge.role.endswith("-of") and sentence.texts[parent] in _RELATIVES
        aligned[edge] = parent if is_relative or edge.reentrant else child
        if edge.role not in _UNMARKED and not is_relative:
            for span, cost in _markers(sentence, node_at, edge, parent, child):
                text = sentence.texts[span]
                sure = text in POSSESSIVES
                probability = 1.0 if sure else model.role_probability(plain_role(edge.role), text)
                candidates.append((math.log(probability) - cost, edge, span))

    marked: set[Edge | int] = set()
    for score, edge, span in sorted(candidates, key=lambda candidate: -candidate[0]):
        if score > _LEAST_SCORE and marked.isdisjoint((edge, span)):
            aligned[edge] = span
            marked.update((edge, span))
    return aligned


def _joins_copies(sentence: Sentence, subgraphs: Subgraphs, edge: Edge) -> bool:
    ends = {sentence.fragment_of[edge.parent], sentence.fragment_of[edge.child]}
    return len(ends) == 2 and any(subgraphs.bases[end] is Basis.DUPLICATE for end in ends)


def _markers(
    sentence: Sentence, node_at: dict[int, int], edge: Edge, parent: int, child: int
) -> Iterator[tuple[int, float]]:
    """The spans that could mark the edge, each with a cost for lying away from its phrase."""
    texts = sentence.texts
    if plain_role(edge.role) in (":poss", ":part"):
        if texts[child] in POSSESSIVES and 0 < parent - child < 5:
            return
        if texts[child + 1 : child + 2] in (["'s"], ["'"]) and child + 1 not in node_at:
            yield child + 1, 0.0
    if edge.reentrant:
        for span in range(parent - 1, max(parent - 4, -1), -1):
            if texts[span] in POSSESSIVES:
                yield span, _COST_OF_A_STEP * (parent - span)
                return
        for span in range(parent + 1, min(parent + 5, len(texts))):
            if texts[span] in _MARKERS and span not in node_at:
                yield span, _COST_OF_A_STEP * (span - parent)
        return
    if edge.role == ":quant" and child < parent and texts[child + 1] == "of":
        yield child + 1, 0.0

    text = texts[child]
    if edge.role in (":mod", ":quant") and child < parent:
        return
    if text in ADVERBS or text in _MARKERS or (text.endswith("ly") and edge.role == ":manner"):
        return
    # A preposition before `good food` marks the noun's edge, not the adjective's.
    in_noun_phrase = child < parent <= child + 2 and is_content(texts[child + 1])
    in_noun_phrase &= edge.role not in (":time", ":location")
    cost = 0.0
    for span in range(child - 1, max(child - _LONGEST_REACH, -1), -1):
        if span == parent:
            return
        text, node = texts[span], node_at.get(span)
        if text in _MARKERS and (node is None or text == "without"):
            if not in_noun_phrase or text in ROLE_CUES[":condition"]:
                yield span, cost
            cost += _COST_OF_AN_OUTSIDER / 2
        elif node is not None and not sentence.graph.is_under(node, edge.child):
            cost += _COST_OF_A_STEP if text in POSSESSIVES else _COST_OF_AN_OUTSIDER
        cost += _COST_OF_A_COMMA if is_punctuation(text) else _COST_OF_A_STEP
