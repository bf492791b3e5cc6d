"""AMR graphs made elsewhere. They stay PENMAN, and `align_amr` ties them to our words."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import penman
from penman.tree import Node

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.imported.corpora.amr import HOW_TO_WRITE, read_trees
from cmvfuse.pipeline.imported.spelling import spell

_SEVERAL = "multi-sentence"
_ALIGNMENT_MARK = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
_STEM_LENGTH = 4


def read_penman(path: Path) -> Iterator[Row]:
    """Yield each graph's `words`, and its top node as `amr`."""
    for number, tree in read_trees(path):
        sentence = tree.metadata.get("snt") or tree.metadata.get("tok")
        if not sentence:
            raise InputError(f"{path}:{number}: the graph has no ::snt or ::tok", HOW_TO_WRITE)
        yield {"words": sentence.split(), "amr": _without_marks(tree.node)}


def graph_for(words: Sequence[str], records: Sequence[Row]) -> str:
    """The graph of a sentence, given spelled, which may be part of a record or span several."""
    nodes = [node for record in records for node in _own_sentences(record, words)]
    if len(nodes) == 1:
        return penman.format(penman.Tree(nodes[0]), indent=None)
    branches = [("/", _SEVERAL)]
    for number, node in enumerate(nodes, start=1):
        tree = penman.Tree(node)
        tree.reset_variables(f"s{number}{{prefix}}{{j}}")
        branches.append((f":snt{number}", tree.node))
    return penman.format(penman.Tree(("m", branches)), indent=None)


def _without_marks(node: Node) -> Node:
    """Marks such as `~e.3` count the file's tokens, not our words."""
    variable, branches = node
    return variable, [
        (
            _ALIGNMENT_MARK.sub("", role),
            _without_marks(target)
            if isinstance(target, tuple)
            else target and _ALIGNMENT_MARK.sub("", target),
        )
        for role, target in branches
    ]


def _own_sentences(record: Row, words: Sequence[str]) -> list[Node]:
    """Of a graph of several sentences, those whose concepts are in ours. Any other graph, whole."""
    top = record["amr"]
    parts = [node for _, node in top[1] if isinstance(node, tuple)]
    if ("/", _SEVERAL) not in top[1]:
        return [top]
    ours = _stems(words)
    others = _stems(list(map(spell, record["words"]))) - ours
    stems = [_stems(_labels(part)) for part in parts]
    own = [
        part
        for part, found in zip(parts, stems, strict=True)
        if len(found & ours) > len(found & others)
    ]
    if not others or not own or len(own) == len(parts):
        return [top]
    concepts = {name: dict(branches).get("/") for name, branches in penman.Tree(top).nodes()}
    return [_self_contained(part, concepts) for part in own]


def _labels(node: Node) -> list[str]:
    return [
        spell(target)
        for _, branches in penman.Tree(node).nodes()
        for role, target in branches
        if isinstance(target, str) and (role == "/" or target.startswith('"'))
    ]


def _stems(words: Sequence[str]) -> set[str]:
    return {run[:_STEM_LENGTH] for run in re.findall(r"[^\W\d_]+", " ".join(words))}


def _self_contained(top: Node, concepts: dict[str, str | None]) -> Node:
    """Give a concept to each variable that another sentence of the graph had introduced."""
    outside = dict(concepts)
    for variable, _ in penman.Tree(top).nodes():
        outside.pop(variable, None)

    def copy(node: Node) -> Node:
        branches = []
        for role, target in node[1]:
            if isinstance(target, tuple):
                target = copy(target)
            elif role != "/" and target in outside:
                target = target, [("/", outside.pop(target))]
            branches.append((role, target))
        return node[0], branches

    return copy(top)
