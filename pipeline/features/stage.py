"""The `build_features` stage: every view's columns, in their stored form, beside the sentences."""

from collections.abc import Iterable

import pyarrow as pa

from cmvfuse.formats import layout, schema
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.records import Row
from cmvfuse.formats.shards import list_shards, read_joined, write_shard
from cmvfuse.pipeline.runner.task import find_stage
from cmvfuse.settings import Settings
from cmvfuse.system.progress import with_progress
from cmvfuse.views import VIEW_OF_STAGE

_STAGES = [stage for stage in map(find_stage, VIEW_OF_STAGE) if stage.shard_columns]

FEATURES = pa.schema(
    [*schema.SENTENCES, *(column for stage in _STAGES for column in stage.shard_columns)]
)


def as_features(rows: Iterable[Row]) -> pa.Table:
    """The shard of these sentences, which have every stage's columns."""
    stored = [dict(row) for row in rows]
    for stage in _STAGES:
        for row in stored:
            row |= stage.to_shard(row)
    return pa.Table.from_pylist(stored, FEATURES)


def run(settings: Settings) -> None:
    inputs = [layout.SENTENCES, *(stage.out for stage in _STAGES)]
    shards = sorted({shard for folder in inputs for shard in list_shards(folder)})
    with writing_with_checksums(layout.FEATURES) as out:
        KnowledgeTable.load(layout.KNOWLEDGE_TABLE).save(out / layout.TABLE_COPY)
        for shard in with_progress("shards", shards, len(shards)):
            joined, provenance = read_joined(inputs, shard)
            write_shard(out / shard, as_features(joined.to_pylist()), provenance)
