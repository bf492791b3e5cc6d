"""amrlib's graph serialisation: PENMAN without variables, as in `( want-01 :ARG0 ( boy ) )`."""

import importlib
import logging
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import ModuleType

from cmvfuse.pipeline.amr.backends.graph_tokens import (
    MODES,
    as_concept,
    as_constant,
    is_symbol,
    split_graph,
)
from cmvfuse.pipeline.amr.backends.source_text import to_ascii


@cache
def _serializers() -> ModuleType:
    # amrlib imports `unidecode`, which is GPL, only to pick a variable's first letter.
    stand_in = ModuleType("unidecode")
    stand_in.unidecode = lambda letter: to_ascii(letter) or "x"  # type: ignore[attr-defined]
    sys.modules.setdefault("unidecode", stand_in)
    try:
        module = importlib.import_module("amrlib.models.parse_xfm.penman_serializer")
    finally:
        if sys.modules["unidecode"] is stand_in:
            del sys.modules["unidecode"]
    # Both log every flaw that they repair; the stage counts the graphs that stay broken.
    module.logger.setLevel(logging.CRITICAL)
    logging.getLogger("penman").setLevel(logging.ERROR)
    return module


def serialise(graph: str) -> str:
    """PENMAN to amrlib's notation."""
    return _serializers().PenmanSerializer(graph).get_graph_string()


def to_penman(text: str) -> str | None:
    """amrlib's notation to PENMAN on one line, or None if it is no graph."""
    tokens = split_graph(text)
    # amrlib makes a graph of anything, such as one node of the first word of a sentence.
    if len(tokens) < 3 or tokens[0] != "(" or not is_symbol(tokens[1]) or tokens[-1] != ")":
        return None
    graph = _serializers().PenmanDeSerializer(" ".join(_renumbered(tokens))).get_graph_string()
    return graph and " ".join(graph.split())


def _renumbered(tokens: list[str]) -> Iterator[str]:
    """Give each node a number of its own, and each re-entrancy the number of a node before it.

    amrlib tells the two apart by their numbers, and loses its place among the brackets when a model
    miscounts. The brackets are the better guide.
    """
    nodes: dict[str, str] = {}
    for index, (before, token) in enumerate(pairwise(["", *tokens])):
        concept = as_concept(re.sub(r"(_\d+)+$", "", token)) or "thing"
        is_value = before.startswith(":")
        if token in ("(", ")") or token.startswith(":"):
            yield token
        elif before == "(" and is_symbol(token):
            nodes[token] = nodes[concept] = f"{concept}_{index}"
            yield nodes[token]
        elif before == "(":
            yield f"thing_{index} :mod {as_constant(token)}"
        elif is_value and (token in MODES or not is_symbol(token)):
            yield as_constant(token)
        elif is_value:
            yield nodes.get(token) or nodes.get(concept) or f"( {concept}_{index} )"
