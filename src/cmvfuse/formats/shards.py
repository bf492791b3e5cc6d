"""Reading and writing a stage's output: `FOLDER/SPLIT/00000.arrow`, and so on.

Shards are uncompressed Arrow IPC streams, which `datasets` and `pyarrow` map into memory, and whose
bytes depend on nothing but their content.
"""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import StorageError, check_format_version
from cmvfuse.formats.records import Row
from cmvfuse.formats.schema import FORMAT_VERSION
from cmvfuse.system.files import replacing

ROWS_PER_SHARD = 4096

Provenance = dict[str, dict[str, Any]]
"""For each stage that shaped a shard, its `identity` and `settings`."""


def write_shard(path: Path, table: pa.Table, provenance: Provenance) -> None:
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "provenance": json.dumps(provenance, sort_keys=True),
    }
    table = table.combine_chunks().replace_schema_metadata(metadata)
    with replacing(path) as partial, pa.ipc.new_stream(str(partial), table.schema) as writer:
        writer.write_table(table)


def write_split(
    folder: Path, split: str, rows: Iterable[Row], schema: pa.Schema, provenance: Provenance
) -> None:
    """Stream rows into a split's shards. A split without rows leaves nothing."""
    remaining = iter(rows)
    for index in itertools.count():
        chunk = list(itertools.islice(remaining, ROWS_PER_SHARD))
        if not chunk:
            return
        path = folder / split / f"{index:05d}.arrow"
        write_shard(path, pa.Table.from_pylist(chunk, schema), provenance)


def read_shard(path: Path) -> pa.Table:
    """Map one shard into memory."""
    try:
        table = pa.ipc.open_stream(pa.memory_map(str(path))).read_all()
        if not table.num_rows:  # A shard is one batch; a stream cut off before it opens as empty.
            raise pa.ArrowInvalid("it is cut short")
    except (OSError, pa.ArrowInvalid) as error:
        raise StorageError(
            f"{path} cannot be read: {error}", "run `dvc pull` or `dvc repro`."
        ) from error
    version = (table.schema.metadata or {}).get(b"format_version")
    if version is None:
        raise StorageError(f"{path} is not a cmvfuse shard")
    check_format_version(int(version), FORMAT_VERSION, path)
    return table


def provenance_of(table: pa.Table) -> Provenance:
    return json.loads(table.schema.metadata[b"provenance"])


def list_shards(folder: Path) -> list[Path]:
    """Every split's shards, in order, relative to the stage's folder."""
    paths = sorted(path.relative_to(folder) for path in folder.glob("*/*.arrow"))
    if not paths:
        raise StorageError(f"{folder} holds no shards", "run `dvc pull` or `dvc repro`.")
    return paths


def list_splits(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in list_shards(folder)})


def open_split(folder: Path, split: str) -> pa.Table:
    """A whole split, mapped into memory."""
    paths = sorted((folder / split).glob("*.arrow"))
    if not paths:
        raise StorageError(f"{folder} has no `{split}` split", "run `dvc pull` or `dvc repro`.")
    return pa.concat_tables(map(read_shard, paths))


def read_joined(folders: Iterable[Path], shard: Path) -> tuple[pa.Table, Provenance]:
    """One shard's columns from several stages, side by side. A later stage's column wins."""
    columns: dict[str, pa.ChunkedArray] = {}
    provenance: Provenance = {}
    for folder in folders:
        table = read_shard(folder / shard)
        made_by = provenance_of(table)
        same_origin = all(provenance.get(stage, made) == made for stage, made in made_by.items())
        if not same_origin or not table["id"].equals(columns.get("id", table["id"])):
            raise StorageError(
                f"{folder / shard} was made from other sentences than the stages beside it",
                "run `dvc repro`.",
            )
        columns |= dict(zip(table.column_names, table.columns, strict=True))
        provenance |= made_by
    return pa.table(columns), provenance
