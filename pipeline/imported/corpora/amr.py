"""Reading AMR corpora in PENMAN notation."""

from collections.abc import Iterator
from pathlib import Path

import penman
from penman.model import Model
from penman.models.amr import model as amr_model

from cmvfuse.errors import InputError
from cmvfuse.system.lines import read_lines

HOW_TO_WRITE = "write each graph in PENMAN, under a line such as `# ::snt The soup was cold.`"

_LAST = "end-of-record"


def read_trees(path: Path) -> Iterator[tuple[int, penman.Tree]]:
    """Each graph as it is written, with the line on which its record begins."""
    for number, block in _blocks(path):
        try:
            # penman stops without a word at stray text, and then does not reach this last graph.
            trees = list(penman.iterparse([*block, f"({_LAST})"]))
        except penman.DecodeError as error:
            line = number + min(error.lineno or 1, len(block)) - 1
            raise InputError(f"{path}:{line}: {error.message}", HOW_TO_WRITE) from None
        except RecursionError:
            raise InputError(
                f"{path}:{number}: the graph is nested too deeply", HOW_TO_WRITE
            ) from None
        if not trees or trees.pop().node != (_LAST, []):
            raise InputError(
                f"{path}:{number}: this record has text outside its graph", HOW_TO_WRITE
            )
        yield from ((number, tree) for tree in trees)


def read_graphs(path: Path, model: Model = amr_model) -> Iterator[penman.Graph]:
    """The graphs of a plain or gzipped file, with `::id` and `::snt` in their `metadata`."""
    return (penman.interpret(tree, model) for _, tree in read_trees(path))


def _blocks(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each graph's lines, comments included, with the number of the first."""
    block: list[str] = []
    first, in_graph = 1, False
    for number, line in enumerate(read_lines(path), start=1):
        is_graph = line.strip()[:1] not in ("", "#")
        if not line.strip() or (in_graph and line.startswith("# ::")):
            if in_graph:
                yield first, block
            block, in_graph = [], False
        if line.strip():
            first = first if block else number
            block.append(line.rstrip())
        in_graph |= is_graph
    if in_graph:
        yield first, block


def leamr_gold_ids(mirror: Path) -> set[str]:
    """The sentences that have gold alignments, which nothing is trained on."""
    return {
        sentence_id
        for split in ("dev", "test")
        for sentence_id in (mirror / "leamr" / f"leamr_{split}_ids.txt").read_text().splitlines()
        if not sentence_id.startswith("#")
    }
