"""AMRBART's linearisation, as in `( <pointer:0> want-01 :ARG0 ( <pointer:1> boy ) )`.

A pointer names a node, and stands alone for a re-entrancy, which may come before the node does.
Strings are written between `<lit>` and `</lit>`. A role outside AMRBART's vocabulary is spelt
with a space after its colon, as in `: op6` and `: prep-with`.
"""

import re
from itertools import pairwise

import penman

from cmvfuse.pipeline.amr.backends.graph_tokens import (
    as_concept,
    as_constant,
    is_symbol,
    split_graph,
)

_LITERAL = re.compile(r"<lit>(.*?)(?:</lit>|(?= :[\w-]+ | : (?:op\d|snt\d|prep-|conj-))|$)")
_SPELT_ROLE = re.compile(r'("[^"]*")|(?<!\S): +(?=[A-Za-z])')
_ROLE_BEFORE_LETTER = re.compile(r"( :(?:ARG|op|snt)\d+)(?=[A-Za-z])")
_MARK = re.compile(r"</?lit>|<stop>|<backr:[^>]*>")
_BRACKETED_POINTER = re.compile(r"\( *(<pointer:\d+>) *\)")
_DEEPEST = 100
_Node = tuple[str, list]


def to_penman(text: str) -> str | None:
    """The graph as PENMAN on one line, or None if it is no graph.

    Brackets are closed where they lack, and a role whose value cannot be read is dropped.
    """
    text = _LITERAL.sub(lambda match: '"' + match[1].replace('"', "").strip() + '"', text)
    text = _SPELT_ROLE.sub(lambda match: match[1] or ":", _MARK.sub(" ", text))
    text = _ROLE_BEFORE_LETTER.sub(r"\1 ", text)
    tokens = split_graph(_BRACKETED_POINTER.sub(r"\1", text))
    stack: list[_Node] = []
    nodes: list[_Node] = []
    variables: dict[str, str] = {}
    role = None
    for token, after in pairwise([*tokens, ")"]):
        if token.startswith("<") and is_symbol(after):
            node: _Node = (f"z{len(nodes)}", [("/", as_concept(after))])
            if stack:
                stack[-1][1].append((role or ":mod", node))
            nodes.append(node)
            stack.append(node)
            variables.setdefault(token, node[0])
            role = None
        elif token.startswith(":"):
            role = token
        elif token == ")":
            if len(stack) > 1:
                stack.pop()
            role = None
        elif token != "(" and role and stack:
            stack[-1][1].append((role, token if token.startswith("<") else as_constant(token)))
            role = None
        if len(stack) > _DEEPEST:
            return None
    for _, branches in nodes:
        branches[:] = [
            (role, variables.get(value, value) if isinstance(value, str) else value)
            for role, value in branches
            if not (isinstance(value, str) and value.startswith("<") and value not in variables)
        ]
    return penman.format(penman.Tree(nodes[0]), indent=None) if nodes else None
