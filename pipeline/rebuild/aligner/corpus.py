"""The unaligned graphs that the aligner learns from."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import penman
from penman.models.noop import model as as_written

from cmvfuse.pipeline.amr.alignment.graph import Graph, from_tree
from cmvfuse.pipeline.imported.corpora.amr import leamr_gold_ids, read_graphs
from cmvfuse.pipeline.ingest.words import word_spans
from cmvfuse.pipeline.rebuild.held_out import held_out_filter, sentence_key

LITTLE_PRINCE = "amr_little_prince/amr-bank-struct-v3.0.txt"
LEAMR_EXTRAS = "leamr/additional_amrs.txt"
_UNTOKENISED = (
    "amr_qald9/qald-9-amr-train.txt",
    "amr_silver/sts/src.train.amr.gz",
    "amr_silver/sts/tgt.train.amr.gz",
)


class Example(NamedTuple):
    words: list[str]
    tree: penman.Tree

    @property
    def graph(self) -> Graph:
        return from_tree(self.tree)


def read_examples(path: Path, *, tokenised: bool = True) -> Iterator[tuple[str, Example]]:
    """Each sentence of a corpus with its id."""
    for graph in read_graphs(path, as_written):
        text = graph.metadata.get("snt") or graph.metadata.get("tok", "")
        words = text.split() if tokenised else [text[a:b] for a, b in word_spans(text)]
        yield (
            graph.metadata.get("id", ""),
            Example(words, penman.configure(graph, model=as_written)),
        )


def training_examples(mirror: Path) -> list[Example]:
    """Each sentence once, less those with gold alignments and those of any test set."""
    gold_ids = leamr_gold_ids(mirror)
    examples = [*read_examples(mirror / LITTLE_PRINCE), *read_examples(mirror / LEAMR_EXTRAS)]
    for name in _UNTOKENISED:
        examples += read_examples(mirror / name, tokenised=False)
    gold = {sentence_key(" ".join(e.words)) for name, e in examples if name in gold_ids}
    is_test = held_out_filter(mirror)
    distinct = {sentence_key(" ".join(example.words)): example for _, example in examples}
    return [e for key, e in distinct.items() if key and key not in gold and not is_test(key)]
