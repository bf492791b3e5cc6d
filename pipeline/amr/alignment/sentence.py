"""A sentence and its graph, cut into the spans and fragments that are aligned to each other."""

from collections.abc import Sequence

from cmvfuse.pipeline.amr.alignment.fragments import find_fragments
from cmvfuse.pipeline.amr.alignment.graph import Graph
from cmvfuse.pipeline.amr.alignment.spans import Span, find_spans
from cmvfuse.pipeline.amr.alignment.spelling import Spelling


class Sentence:
    """`spans`, where given, take the place of the ones that would be found."""

    def __init__(
        self,
        words: Sequence[str],
        graph: Graph,
        spelling: Spelling,
        spans: list[Span] | None = None,
    ) -> None:
        self.graph = graph
        self.words = [word.lower().replace("’", "'") for word in words]
        forms = {form for word in self.words for form in spelling.forms(word)}
        self.fragments = find_fragments(graph, forms)
        self.spans = spans or find_spans(self.words, graph, self.fragments, spelling)
        self.texts = [" ".join(self.words[span.start : span.stop]) for span in self.spans]
        self.fragment_of = {
            node: index for index, fragment in enumerate(self.fragments) for node in fragment.nodes
        }
        self.links: list[list[tuple[int, str, int]]] = [[] for _ in self.fragments]
        """For each fragment: a neighbour, their role, and 1 if that is the child or else -1."""
        for edge in graph.edges:
            parent, child = self.fragment_of[edge.parent], self.fragment_of[edge.child]
            if parent != child and not edge.reentrant:
                self.links[parent].append((child, edge.role, 1))
                self.links[child].append((parent, edge.role, -1))

    def fill_from_neighbours(self, places: list[int | None]) -> None:
        """Give each fragment without a span that of its first child with one, or its parent's."""
        forwards = range(len(places))
        for wanted, order in ((1, forwards[::-1]), (-1, forwards)):
            for fragment in order:
                for other, _, direction in self.links[fragment]:
                    if places[fragment] is None and direction == wanted:
                        places[fragment] = places[other]
