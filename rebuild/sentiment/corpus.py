"""From the sources to shards: first their sentences, and then the bundled parser's views."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.analysis import Analyzer
from cmvfuse.pipeline.features.stage import FEATURES, as_features
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.system.progress import note
from rebuild.sentiment import sources
from rebuild.sentiment.recipes import settings_of


def write_gathered(mirror: sources.Mirror, table: Path, out: Path) -> None:
    """The splits are `train`, `unlabelled`, `dev` whole and by source, and each test."""
    labelled = sources.labelled_sets(mirror)
    free = sources.without_scored(labelled | sources.unlabelled_sets(mirror), mirror)
    dev = sources.dev_sets(mirror)
    splits = {
        "train": {name: free.pop(name) for name in labelled},
        "unlabelled": free,
        "dev": dev,
        **{f"dev-{name}": {name: texts} for name, texts in dev.items()},
        **{f"test-{name}": {name: texts} for name, texts in sources.test_sets(mirror).items()},
    }
    with writing_with_checksums(out) as folder:
        KnowledgeTable.load(table).save(folder / layout.TABLE_COPY)
        for split, parts in splits.items():
            note(f"{split}: " + ", ".join(f"{len(own):,} {name}" for name, own in parts.items()))
            rows = (row | {"id": number} for number, row in enumerate(_rows(parts)))
            shards.write_split(folder, split, rows, FEATURES, {})


def _rows(parts: sources.Sources) -> Iterator[Row]:
    texts = ((name, text) for name, own in parts.items() for text in own)
    for index, (name, text) in enumerate(texts):
        yield from (row | {"text_index": index} for row in text_rows(text, name))


def write_parsed(features: Path, out: Path, workers: int) -> None:
    with (
        writing_with_checksums(out) as folder,
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
    ):
        KnowledgeTable.load(features / layout.TABLE_COPY).save(folder / layout.TABLE_COPY)
        list(pool.map(partial(_parse, features, folder), shards.list_shards(features)))


@cache
def _analyzer(table: Path) -> Analyzer:
    return Analyzer(settings_of("ready"), table, cache=False)


def _parse(features: Path, out: Path, shard: Path) -> None:
    analyzer = _analyzer(features / layout.TABLE_COPY)
    sentences = shards.read_shard(features / shard).select(schema.SENTENCES.names).to_pylist()
    shards.write_shard(out / shard, as_features(analyzer.add_views(sentences)), analyzer.provenance)
