"""Re-entrancy alignment: each edge into a shared node to the span that explains the sharing."""

from collections.abc import Iterator
from typing import Literal

from cmvfuse.pipeline.amr.alignment.english import POSSESSIVES, PRONOUN_OF
from cmvfuse.pipeline.amr.alignment.graph import Edge
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.subgraphs import Subgraphs

Kind = Literal[
    "primary", "coref", "repetition", "coordination", "control", "adjunct control",
    "unmarked adjunct control", "pragmatic",
]  # fmt: skip

_FARTHEST_MENTION = 7
_ADJUNCTS = (":purpose", ":time", ":manner", ":concession", ":condition", ":cause")


def align_reentrancies(
    sentence: Sentence, subgraphs: Subgraphs, relations: dict[Edge, int]
) -> dict[Edge, tuple[int, Kind]]:
    """One edge is the node's own. The others are put down to a second mention or a construction."""
    into: dict[int, list[Edge]] = {}
    for edge in relations:
        into.setdefault(edge.child, []).append(edge)
    aligned: dict[Edge, tuple[int, Kind]] = {}
    taken = set(subgraphs.places)
    for node, edges in into.items():
        place = subgraphs.span_of(node)
        if len(edges) < 2 or place is None:
            continue
        parents = {edge: subgraphs.span_of(edge.parent) or 0 for edge in edges}
        primary = min(edges, key=lambda edge: _gap(sentence, edge, place, parents[edge]))
        aligned[primary] = relations[primary], "primary"
        mentions = [
            (_gap(sentence, edge, span, parents[edge]), span, kind, edge)
            for span, kind in _mentions(sentence, place, taken)
            for edge in edges
        ]
        for gap, span, kind, edge in sorted(mentions, key=lambda mention: mention[:2]):
            if gap <= _FARTHEST_MENTION and edge not in aligned and span not in taken:
                aligned[edge] = span, kind
                taken.add(span)
        for edge in edges:
            if edge not in aligned:
                aligned[edge] = _construction(sentence, subgraphs, relations, edge, edges)
    return aligned


def _gap(sentence: Sentence, edge: Edge, mention: int, parent: int) -> float:
    """How badly a mention suits an edge: subjects and owners come first, and objects after."""
    steps = parent - mention
    if sentence.texts[mention] in POSSESSIVES:
        return steps - 0.5 if steps > 0 else _FARTHEST_MENTION - steps
    if edge.role == ":poss":
        return abs(steps) + 3
    return abs(steps) + (1.5 if steps < 0 and edge.role in (":ARG0", ":domain") else 0)


def _mentions(sentence: Sentence, place: int, taken: set[int | None]) -> Iterator[tuple[int, Kind]]:
    """The spans that could name the node at `place` again."""
    name = sentence.texts[place]
    for span, text in enumerate(sentence.texts):
        if span not in taken:
            if text in PRONOUN_OF:
                yield span, "coref"
            elif text == name:
                yield span, "repetition"


def _construction(
    sentence: Sentence,
    subgraphs: Subgraphs,
    relations: dict[Edge, int],
    edge: Edge,
    edges: list[Edge],
) -> tuple[int, Kind]:
    """Coordination or control, found from how the edge's parent hangs in the graph."""
    nodes = sentence.graph.nodes
    sharers = {other.parent for other in edges if other != edge}
    link = nodes[edge.parent].above
    if link is not None and link in relations:
        if link.role.startswith(":op") and nodes[link.parent].label in ("and", "or"):
            others = (e.child for e in nodes[link.parent].below if e != link)
            if any(sentence.graph.is_under(s, other) for other in others for s in sharers):
                return relations[link], "coordination"
        elif link.parent in sharers and nodes[edge.parent].is_frame:
            if link.role in _ADJUNCTS and relations[link] != subgraphs.span_of(edge.parent):
                return relations[link], "adjunct control"
            is_clause = _is_clause(sentence, subgraphs.span_of(edge.parent) or 0)
            if is_clause and link.role in _ADJUNCTS:
                return relations[edge], "unmarked adjunct control"
            if is_clause and link.role.startswith(":ARG") and not link.role.endswith("-of"):
                return relations[link], "control"
    return relations[edge], "pragmatic"


def _is_clause(sentence: Sentence, span: int) -> bool:
    """Whether a predicate looks like a verb without a subject, rather than a noun."""
    before = sentence.texts[max(span - 2, 0) : span]
    is_noun = not {"a", "an", "the", "some", "any", "no"}.isdisjoint(before)
    return "to" in before or not (is_noun or sentence.texts[span].endswith("s"))
