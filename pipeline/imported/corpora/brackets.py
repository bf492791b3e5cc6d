"""Constituency trees in Penn Treebank brackets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.system.lines import read_lines

ROOT_LABELS = ("", "TOP", "ROOT", "S1")

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile("|".join(_BRACKETS))
_TOKEN = re.compile(r"[()]|[^()\s]+", re.ASCII)  # A no-break space belongs to its word.
_TRACE = "-NONE-"
_FIX = "write trees such as (S (NP (PRP It)) (VP (VBZ works))), with -LRB- and -RRB- for brackets."


@dataclass
class _Node:
    label: str | None
    start: int
    order: int
    leaves: int = 0
    children: int = 0


def unescape(word: str) -> str:
    """Turn `-LRB-` and the like back into brackets."""
    return _ESCAPED.sub(lambda match: _BRACKETS[match[0]], word)


def read_trees(path: Path) -> Iterator[Row]:
    """Yield each tree's `words`, `tags` and `constituents`. A tree may take several lines."""
    return parse_trees(read_lines(path), str(path))


def parse_trees(lines: Iterable[str], origin: str = "tree") -> Iterator[Row]:
    """As `read_trees`. Traces, function tags and the root wrapper are dropped.

    A node over nothing but one bare word is that word's part of speech.
    """
    open_nodes: list[_Node] = []
    words: list[str] = []
    tags: list[str] = []
    phrases: list[tuple[int, Row]] = []
    opened = first_line = 0
    for number, line in enumerate(lines, start=1):
        for token in _TOKEN.findall(line):
            if token == "(":
                if open_nodes:
                    open_nodes[-1].children += 1
                else:
                    first_line = number
                opened += 1
                open_nodes.append(_Node(None, len(words), opened))
            elif not open_nodes:
                raise InputError(f"{origin}:{number}: {token} stands outside any tree", _FIX)
            elif token != ")":
                node = open_nodes[-1]
                if node.label is None and not node.children:
                    node.label = token
                elif node.label != _TRACE:
                    node.leaves += 1
                    words.append(unescape(token))
                    tags.append("_")
            else:
                node = open_nodes.pop()
                label = node.label or ""
                if node.leaves == 1 and not node.children:
                    tags[-1] = label
                elif len(words) > node.start and label not in ROOT_LABELS:
                    category = re.sub(r"(?<=.)[-=].*", "", label)
                    phrase = {"start": node.start, "end": len(words), "label": category}
                    phrases.append((node.order, phrase))
                if not open_nodes:
                    if not words:
                        raise InputError(f"{origin}:{first_line}: the tree has no words", _FIX)
                    constituents = [phrase for _, phrase in sorted(phrases)]
                    yield {"words": words, "tags": tags, "constituents": constituents}
                    words, tags, phrases = [], [], []
    if open_nodes:
        raise InputError(f"{origin}:{first_line}: the tree that starts here is never closed", _FIX)


def write_tree(words: Sequence[str], constituents: Iterable[Row]) -> str:
    """One line of brackets, with one leaf per word, under the placeholder tag `_`.

    >>> write_tree(["Nice", ":)"], [{"start": 0, "end": 1, "label": "ADJP"}])
    '(TOP (ADJP (_ Nice)) (_ :-RRB-))'
    """
    before, after = [""] * len(words), [""] * len(words)
    for phrase in constituents:
        before[phrase["start"]] += f"({phrase['label']} "
        after[phrase["end"] - 1] += ")"
    leaves = (
        re.sub(r"\s", "_", word).replace("(", "-LRB-").replace(")", "-RRB-") for word in words
    )
    body = " ".join(f"{a}(_ {leaf}){b}" for a, leaf, b in zip(before, leaves, after, strict=True))
    return f"(TOP {body})".replace("\\)", "\\ )")  # NLTK would read an escaped bracket.
