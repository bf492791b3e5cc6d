"""Cutting a graph into the pieces that each look for one span, such as a name with its type."""

import re
from collections.abc import Container
from dataclasses import dataclass

from cmvfuse.pipeline.amr.alignment.graph import Graph, Node

_DATE_PARTS = (":weekday", ":dayperiod", ":season")
_CLOCK = re.compile(r"(\d\d?):\d\d")


@dataclass(frozen=True, slots=True)
class Fragment:
    nodes: tuple[int, ...]
    """In written order: the first is the fragment's top."""
    label: str
    """What the lexical probabilities know it by."""
    keys: tuple[str, ...]
    """The words that it would be spelt with, in order."""


def find_fragments(graph: Graph, forms: Container[str]) -> list[Fragment]:
    """Group the nodes. `forms` is all that the sentence's words could stand for."""
    nodes = graph.nodes
    tops = list(range(len(nodes)))
    spelt_by: list[list[int]] = [[index] for index in tops]
    for index in reversed(range(len(nodes))):
        if parts := _spelling_children(graph, nodes[index], forms):
            spelt_by[index] = [leaf for part in parts for leaf in spelt_by[part]]
            for part in parts:
                tops[part] = index
        mode = nodes[index].child(":mode")
        if mode is not None and nodes[mode].label != "interrogative":
            tops[mode] = index

    members: dict[int, list[int]] = {}
    for index in range(len(nodes)):
        tops[index] = tops[tops[index]]
        members.setdefault(tops[index], []).append(index)
    fragments = []
    for top, group in members.items():
        stems = [_stem(nodes[leaf]) for leaf in spelt_by[top]]
        keys = tuple(key for stem in stems for key in _keys(stem))
        fragments.append(Fragment(tuple(group), " ".join(stems), keys))
    return fragments


def _spelling_children(graph: Graph, node: Node, forms: Container[str]) -> list[int]:
    """For a concept that is only AMR's wrapping, the children that are spelt out in its place."""
    if not node.below:
        return []
    constants = [edge for edge in node.below if graph.nodes[edge.child].constant]
    parts: list[int | None] = []
    if node.label == "name":
        parts = [edge.child for edge in constants if edge.role.startswith(":op")]
    elif node.label == "date-entity":
        parts = [edge.child for edge in constants if edge.role not in (":polarity", ":mod")]
        parts += [node.child(role) for role in _DATE_PARTS]
    elif node.label == "date-interval":
        parts = [node.child(":op1"), node.child(":op2")]
    elif node.label.endswith("-quantity"):
        parts = [node.child(":unit", ":scale")]
    elif node.label.endswith("-entity"):
        parts = [node.child(":value")]
    elif node.label in ("have-degree-91", "have-quant-91"):
        parts = [node.child(":ARG3")]
    elif node.label in ("have-rel-role-91", "have-org-role-91", "have-polarity-91"):
        parts = [node.child(":ARG2", ":ARG3")]
    elif node.stem not in forms:
        parts = [node.child(":name")]
    return [part for part in parts if part is not None]


def _stem(node: Node) -> str:
    """A yes-or-no question has `amr-unknown` too, but no question word."""
    if node.label == "amr-unknown" and node.above and node.above.role == ":polarity":
        return "interrogative"
    return node.stem


def _keys(stem: str) -> list[str]:
    if clock := _CLOCK.fullmatch(stem):
        return [str(int(clock[1]) % 12 or 12)]
    if stem.startswith("-"):
        return [stem]
    return stem.replace("-", " ").replace("'s", " 's").split() or [stem]
