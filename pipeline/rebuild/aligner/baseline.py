"""amrlib's rule-based aligner, for scale."""

import penman
from amrlib.alignments.rbw_aligner import RBWAligner
from penman.models.noop import model as as_written

from cmvfuse.pipeline.amr.alignment.spans import Span
from cmvfuse.pipeline.amr.alignment.spelling import Spelling
from cmvfuse.pipeline.rebuild.aligner.corpus import Example
from cmvfuse.pipeline.rebuild.aligner.layers import Layers


def rule_based_layers(example: Example, spelling: Spelling, spans: list[Span] | None) -> Layers:
    """It aligns single words, which `spans` widens where given, and has no re-entrancy layer.

    It needs lemmas, and gets the most helpful ones: for each word, a form that the graph uses.
    """
    graph = example.graph
    stems = {node.stem for node in graph.nodes}
    words = [word.lower() for word in example.words]
    lemmas = [
        max(forms, key=lambda form: (form in stems, forms[form], form))
        for forms in map(spelling.forms, words)
    ]
    triples = penman.interpret(example.tree, as_written)
    aligned = RBWAligner(triples, words, lemmas).get_penman_graph().metadata["alignments"]

    spans = spans or [range(word, word + 1) for word in range(len(words))]
    span_at = {word: span for span in spans for word in span}
    nodes: dict[Span, set[str]] = {}
    relations = set()
    for mark in aligned.split():
        word, address = mark.split("-")
        if address.endswith(".r"):
            child = address.removesuffix(".r")
            relations.add((span_at[int(word)], frozenset({(child.rpartition(".")[0], child)})))
        else:
            nodes.setdefault(span_at[int(word)], set()).add(address)
    return Layers(spans, {(s, frozenset(group)) for s, group in nodes.items()}, relations, set())
