"""The `build_features` stage."""

import shutil

import pyarrow as pa

from cmvfuse.formats import layout, schema
from cmvfuse.formats.shards import list_shards, read_joined, write_shard
from cmvfuse.pipeline.features.adjacency import feature_row
from cmvfuse.settings import Settings
from cmvfuse.system.files import replacing_folder
from cmvfuse.system.progress import with_progress

_INPUTS = (
    layout.SENTENCES,
    layout.DEPENDENCY,
    layout.CONSTITUENCY,
    layout.ALIGNMENT,
    layout.KNOWLEDGE,
)


def run(settings: Settings) -> None:
    shards = list_shards(layout.SENTENCES)
    with replacing_folder(layout.FEATURES) as out:
        shutil.copytree(layout.KNOWLEDGE_TABLE, out / layout.TABLE_COPY)
        for shard in with_progress("shards", shards, len(shards)):
            joined, provenance = read_joined(_INPUTS, shard)
            rows = [feature_row(row) for row in joined.to_pylist()]
            write_shard(out / shard, pa.Table.from_pylist(rows, schema.FEATURES), provenance)
