"""Scoring a parser's folder, through the pipeline's own parsing and alignment."""

from pathlib import Path
from typing import Any, Literal

import penman
from amrlib.evaluate.smatch_enhanced import match_pair

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.amr.alignment.stage import make_task as aligner_task
from cmvfuse.pipeline.amr.stage import make_task
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.rebuild.amr.prepare import REVIEWS_DEV, little_prince, without_notes
from cmvfuse.pipeline.rebuild.edge_scores import edge_f1, precision_recall_f1
from cmvfuse.pipeline.runner.parsing import LoadedTask
from cmvfuse.settings.pipeline import AlignerSettings, AmrSettings

Split = Literal["dev", "test"]

_EDGES = {
    "dev": {"mams": REVIEWS_DEV},
    "test": {
        "rest14": "parses_cmvfuse/Restaurants_amrbart/test.json.gz",
        "laptop14": "parses_cmvfuse/Laptops_amrbart/test.json.gz",
    },
}


def score(model: Path, aligner: Path | None, mirror: Path, split: Split) -> dict[str, Any]:
    """Word edges against the published ones, and Smatch on The Little Prince, as fractions."""
    parser = LoadedTask(make_task(AmrSettings(path=model)))
    align = LoadedTask(aligner_task(AlignerSettings(path=aligner))).apply
    edges, all_ours, all_theirs = {}, [], []
    for name, file in _EDGES[split].items():
        rows = list(read_published(mirror / file))
        parsed = [row | graph for row, graph in zip(rows, parser.apply(rows), strict=True)]
        ours = [row["amr_edges"] for row in align(parsed)]
        theirs = [row["amr_edges"] for row in rows]
        edges[name] = edge_f1(ours, theirs)
        all_ours += ours
        all_theirs += theirs
    edges["all"] = edge_f1(all_ours, all_theirs)
    gold = little_prince(mirror)[split]
    parsed = parser.apply({"words": graph.metadata["snt"].split()} for graph in gold)
    return {
        "word_edges": edges,
        "little_prince_smatch": smatch(parsed, gold),
        "sentences": len(all_ours) + len(gold),
        "failed": parser.failed,
    }


def smatch(parsed: list[Row], gold: list[penman.Graph]) -> dict[str, float]:
    """Smatch without `:wiki` links. A failed parse finds none of its graph's triples."""
    matched = found = expected = 0
    for row, graph in zip(parsed, gold, strict=True):
        theirs = without_notes(graph)
        shared, ours, size = match_pair((row["amr"] or theirs, theirs))
        if not size:
            raise ValueError(f"smatch cannot read {row['amr']}")
        expected += size
        if row["amr"]:
            matched, found = matched + shared, found + ours
    return precision_recall_f1(matched, found, expected)
