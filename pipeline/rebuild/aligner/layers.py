"""Alignments as sets that can be compared: LEAMR's gold ones, and ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cmvfuse.pipeline.amr.alignment.graph import Edge
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.reentrancies import align_reentrancies
from cmvfuse.pipeline.amr.alignment.relations import align_relations
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.spans import Span
from cmvfuse.pipeline.amr.alignment.subgraphs import Subgraphs
from cmvfuse.pipeline.rebuild.aligner.corpus import (
    LEAMR_EXTRAS,
    LITTLE_PRINCE,
    Example,
    read_examples,
)
from cmvfuse.system.files import read_json

Ends = tuple[str, str]
"""An edge, as the addresses of its parent and its child."""


class Layers(NamedTuple):
    spans: list[Span]
    subgraphs: set[tuple[Span, frozenset[str]]]
    """A duplicate is an item of its own."""
    relations: set[tuple[Span, frozenset[Ends]]]
    reentrancies: set[tuple[Span, Ends, str]]


def gold_layers(mirror: Path, split: str) -> Iterator[tuple[Example, Layers]]:
    """The sentences of `dev` or `test` whose graphs are public."""
    examples = dict([*read_examples(mirror / LITTLE_PRINCE), *read_examples(mirror / LEAMR_EXTRAS)])
    folder = mirror / "leamr"
    spans = read_json(folder / f"leamr_{split}.spans.json")
    subgraphs, relations, reentrancies = (
        read_json(folder / f"leamr_{split}.{layer}_alignments.gold.json")
        for layer in ("subgraph", "relation", "reentrancy")
    )
    renamed = _addresses_of_extras(mirror / LEAMR_EXTRAS, examples)
    for name in (folder / f"available_{split}_ids.txt").read_text().split():
        ours = renamed.get(name, {})
        layers = Layers(
            [_span(tokens) for tokens in spans[name]],
            {(_span(a["tokens"]), _nodes(a, ours)) for a in subgraphs[name] if a.get("nodes")},
            {(_span(a["tokens"]), _edges(a, ours)) for a in relations[name] if a.get("edges")},
            {
                (_span(a["tokens"]), ends, a["type"].removeprefix("reentrancy:"))
                for a in reentrancies.get(name, ())
                for ends in _edges(a, ours)
            },
        )
        yield examples[name], layers


def _addresses_of_extras(path: Path, examples: dict[str, Example]) -> dict[str, dict[str, str]]:
    """LEAMR's own graphs name their nodes in `::edge` lines, not always in written order."""
    renamed = {}
    for record in path.read_text(encoding="utf-8").strip().split("\n\n"):
        name = record.split()[2]
        lines = [line.split("\t") for line in record.splitlines() if line.startswith("# ::edge")]
        children = {
            (parent, f":{role}", label.strip('"')): child
            for _, _, role, label, parent, child, *_ in lines
        }
        nodes = examples[name].graph.nodes
        theirs = ["1"]
        for node in nodes:
            if node.above:
                theirs.append(children[theirs[node.above.parent], node.above.role, node.label])
        renamed[name] = {their: node.address for their, node in zip(theirs, nodes, strict=True)}
    return renamed


def _span(tokens: list[int]) -> Span:
    return range(tokens[0], tokens[-1] + 1)


def _nodes(alignment: dict, ours: dict[str, str]) -> frozenset[str]:
    return frozenset(ours.get(node, node) for node in alignment["nodes"])


def _edges(alignment: dict, ours: dict[str, str]) -> frozenset[Ends]:
    return frozenset((ours.get(a, a), ours.get(b, b)) for a, _, b in alignment["edges"])


def our_layers(example: Example, model: AlignerModel, spans: list[Span] | None = None) -> Layers:
    sentence = Sentence(example.words, example.graph, model.spelling, spans)
    spans, nodes = sentence.spans, sentence.graph.nodes
    subgraphs = Subgraphs(sentence, model)
    relations = align_relations(sentence, subgraphs, model)
    reentrancies = align_reentrancies(sentence, subgraphs, relations)

    def ends(edge: Edge) -> Ends:
        return nodes[edge.parent].address, nodes[edge.child].address

    copies = subgraphs.copy_numbers()
    addresses: dict[tuple[int, int], set[str]] = {}
    for node, fragment in sentence.fragment_of.items():
        if (place := subgraphs.places[fragment]) is not None:
            addresses.setdefault((place, copies[fragment]), set()).add(nodes[node].address)
    edges: dict[int, set[Ends]] = {}
    for edge, place in relations.items():
        edges.setdefault(place, set()).add(ends(edge))
    return Layers(
        spans,
        {(spans[place], frozenset(group)) for (place, _), group in addresses.items()},
        {(spans[place], frozenset(group)) for place, group in edges.items()},
        {(spans[place], ends(edge), kind) for edge, (place, kind) in reentrancies.items()},
    )
