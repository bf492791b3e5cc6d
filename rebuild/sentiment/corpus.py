"""From the sources to shards, with the bundled parser's views."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from cmvfuse.formats import layout, shards
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.records import Row, Text
from cmvfuse.pipeline.analysis import Analyzer
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.pipeline.knowledge.table.build import build_table
from cmvfuse.system.progress import note
from rebuild.sentiment import sources
from rebuild.sentiment.recipes import SHARES_READ, settings_of


def write_features(model: str, mirror: sources.Mirror, out: Path) -> None:
    """The splits are `train`, `dev`, and a `test-NAME` for each test set."""
    settings, shares = settings_of(model), SHARES_READ[model]
    free = sources.without_scored(sources.labelled_sets(mirror), mirror)
    splits = {
        "train": {name: evenly(texts, shares.get(name, 1)) for name, texts in free.items()},
        "dev": sources.dev_sets(mirror),
        **{f"test-{name}": {name: texts} for name, texts in sources.test_sets(mirror).items()},
    }
    with writing_with_checksums(out) as folder:
        build_table(settings.train_knowledge)[0].save(folder / layout.TABLE_COPY)
        analyzer = Analyzer(settings, folder / layout.TABLE_COPY, cache=True)
        for split, parts in splits.items():
            note(f"{split}: " + ", ".join(f"{len(own):,} {name}" for name, own in parts.items()))
            batches = itertools.batched(_rows(parts), shards.ROWS_PER_SHARD, strict=False)
            for number, rows in enumerate(batches):
                table = as_features(analyzer.add_views(rows))
                shards.write_shard(
                    folder / split / f"{number:05d}.arrow", table, analyzer.provenance
                )


def evenly(texts: list[Text], share: float) -> list[Text]:
    return [text for at, text in enumerate(texts) if int((at + 1) * share) > int(at * share)]


def _rows(parts: sources.Sources) -> Iterator[Row]:
    texts, ids = ((name, text) for name, own in parts.items() for text in own), itertools.count()
    for index, (name, text) in enumerate(texts):
        yield from (row | {"id": next(ids), "text_index": index} for row in text_rows(text, name))
