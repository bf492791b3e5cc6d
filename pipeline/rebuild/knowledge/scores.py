"""Link prediction on WN18RR, and the WordNet table's coverage of Rest14."""

import dataclasses
import itertools
import tempfile
from pathlib import Path
from typing import Any

from cmvfuse.pipeline.ingest.readers.reading import read_texts
from cmvfuse.pipeline.ingest.segmentation import sentence_rows
from cmvfuse.pipeline.knowledge.stage import coverage, make_task
from cmvfuse.pipeline.knowledge.table.build import build_table
from cmvfuse.pipeline.knowledge.table.distmult import Schedule, train_distmult
from cmvfuse.pipeline.knowledge.table.graph import Graph
from cmvfuse.pipeline.knowledge.table.triples import read_triples
from cmvfuse.pipeline.rebuild.knowledge.link_prediction import link_scores
from cmvfuse.pipeline.runner.parsing import LoadedTask
from cmvfuse.settings.pipeline import KnowledgeSettings

LINK_SCHEDULE = Schedule(
    dimensions=200,
    epochs=30,
    negatives=1024,
    learning_rate=0.3,
    relation_learning_rate=0.3,
    random_relations=True,
)
"""Chosen on WN18RR's validation triples."""

_WN18RR = {"train": "train.txt.gz", "valid": "valid.txt", "test": "test.txt"}
_REST14 = {"train": "Restaurants_Train_v2.xml", "test": "Restaurants_Test_Gold.xml"}


def wn18rr_scores(mirror: Path, schedule: Schedule, splits: list[str]) -> dict[str, Any]:
    """Every held-out triple counts, also one whose entity never occurs in training."""
    folder = mirror / "wn18rr" / "original"
    triples = {split: list(read_triples(folder / name)) for split, name in _WN18RR.items()}
    graph = Graph.of(itertools.chain.from_iterable(triples.values()))
    bounds = itertools.pairwise(itertools.accumulate(map(len, triples.values()), initial=0))
    parts = {split: graph.triples[slice(*at)] for split, at in zip(triples, bounds, strict=True)}
    model = train_distmult(dataclasses.replace(graph, triples=parts["train"]), schedule)
    return {split: link_scores(model, parts[split], graph.triples) for split in splits}


def rest14_coverage(mirror: Path) -> dict[str, Any]:
    """The raw XML, through the pipeline's own segmenter and lookup."""
    table, _ = build_table(KnowledgeSettings(dimensions=1, epochs=1))  # Only its words matter.
    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        table.save(Path(folder))
        lookup = LoadedTask(make_task(Path(folder)))
        for split, name in _REST14.items():
            rows = list(sentence_rows(read_texts(mirror / "semeval14" / name), "rest14"))
            scores[split] = coverage(
                row | found for row, found in zip(rows, lookup.apply(rows), strict=True)
            )
    return scores
