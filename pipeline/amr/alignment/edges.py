"""From an aligned graph to edges between words: the entries of Eq 1."""

from cmvfuse.formats.roles import canonical_edge
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.spans import head_of
from cmvfuse.pipeline.amr.alignment.subgraphs import Basis, Subgraphs

WordEdge = tuple[int, str, int]


def word_edges(sentence: Sentence, subgraphs: Subgraphs) -> list[WordEdge]:
    """Edges between the heads of spans, sorted, with no loops and one role for a pair of words."""
    heads = [head_of(span, sentence.words) for span in sentence.spans]
    places = _bridged(sentence, subgraphs)
    roles: dict[tuple[int, int], str] = {}
    for edge in sentence.graph.edges:
        parent, child = (places[sentence.fragment_of[end]] for end in (edge.parent, edge.child))
        if parent is not None and child is not None and parent != child:
            source, role, target = canonical_edge(heads[parent], edge.role, heads[child])
            # *never* is both a time and a negation. The negation decides sentiment.
            if role == ":polarity" or (source, target) not in roles:
                roles[source, target] = role
    for span in set(places):
        if span is not None:
            others = (word for word in sentence.spans[span] if word != heads[span])
            roles.update({(heads[span], word): ":span" for word in others})
    return [(source, role, target) for (source, target), role in sorted(roles.items())]


def _bridged(sentence: Sentence, subgraphs: Subgraphs) -> list[int | None]:
    """Each fragment's span. One without words hands its edges to its first child, or its parent."""
    places = [
        None if basis is Basis.WORDLESS else place
        for place, basis in zip(subgraphs.places, subgraphs.bases, strict=True)
    ]
    sentence.fill_from_neighbours(places)
    return places
