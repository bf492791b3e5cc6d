"""Exact-match scores against LEAMR's gold alignments."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.rebuild.aligner.layers import Layers, gold_layers, our_layers
from cmvfuse.pipeline.rebuild.edge_scores import precision_recall_f1

_ITEMS: dict[str, Callable[[Layers], set[Any]]] = {
    "spans": lambda layers: set(layers.spans),
    "multiword_spans": lambda layers: {span for span in layers.spans if len(span) > 1},
    "subgraphs": lambda layers: layers.subgraphs,
    "relations": lambda layers: layers.relations,
    "reentrancies": lambda layers: layers.reentrancies,
    # Milder than whole subgraphs, for an aligner that gives a word only one node.
    "nodes": lambda layers: {(span, node) for span, nodes in layers.subgraphs for node in nodes},
}


def compare(found: Sequence[Layers], gold: Sequence[Layers]) -> dict[str, dict[str, float]]:
    """An item is right if its span and all its nodes or edges are; a re-entrancy needs its type."""
    scores = {}
    for name, items in _ITEMS.items():
        ours, theirs = list(map(items, found)), list(map(items, gold))
        matched = sum(len(a & b) for a, b in zip(ours, theirs, strict=True))
        figures = precision_recall_f1(matched, sum(map(len, ours)), sum(map(len, theirs)))
        scores[name] = {figure: round(value, 4) for figure, value in figures.items()}
    return scores


def score_aligner(model: AlignerModel, mirror: Path, split: str) -> dict[str, Any]:
    """Ours and amrlib's, each with its own spans and with the gold ones."""
    from cmvfuse.pipeline.rebuild.aligner.baseline import rule_based_layers

    pairs = list(gold_layers(mirror, split))
    gold = [layers for _, layers in pairs]
    scores: dict[str, Any] = {"sentences": len(pairs)}
    for suffix, given in (("", False), ("_with_gold_spans", True)):
        inputs = [(example, layers.spans if given else None) for example, layers in pairs]
        ours = [our_layers(example, model, spans) for example, spans in inputs]
        rules = [rule_based_layers(example, model.spelling, spans) for example, spans in inputs]
        scores[f"ours{suffix}"] = compare(ours, gold)
        scores[f"amrlib_rules{suffix}"] = compare(rules, gold)
    return scores
