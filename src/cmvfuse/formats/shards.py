"""Reading and writing a stage's output: `FOLDER/SPLIT/00000.arrow`, and so on.

Shards are uncompressed Arrow IPC streams, which `datasets` and `pyarrow` map into memory, and whose
bytes depend on nothing but their content.
"""

import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import StorageError, check_format_version
from cmvfuse.formats.checksums import CHECKSUMS, damaged, verify_checksums
from cmvfuse.formats.records import Row
from cmvfuse.formats.schema import FORMAT_VERSION
from cmvfuse.system.files import replacing

ROWS_PER_SHARD = 4096

_SHARD_NAME = re.compile(r"\d+\.arrow")
_FIX = "run `dvc pull` or `dvc repro`."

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
    """Map one shard into memory. `list_shards` has checked it against its folder's list."""
    try:
        table = pa.ipc.open_stream(pa.memory_map(str(path))).read_all()
        if not table.num_rows:  # A shard is one batch; a stream cut off before it opens as empty.
            raise pa.ArrowInvalid("it is cut short")
        if b"format_version" not in (table.schema.metadata or {}):
            raise StorageError(f"{path} is not a cmvfuse shard")
        check_format_version(_version_of(table), FORMAT_VERSION, path)
        if _version_of(table) == 1:  # It has no checksum, and Arrow trusts a damaged offset.
            table.validate(full=True)
    except (OSError, pa.ArrowException) as error:
        raise StorageError(f"{path} cannot be read: {error}", _FIX) from error
    return table


def _version_of(table: pa.Table) -> int:
    return int(table.schema.metadata[b"format_version"])


def provenance_of(table: pa.Table) -> Provenance:
    return json.loads(table.schema.metadata[b"provenance"])


def list_shards(folder: Path, split: str = "") -> list[Path]:
    """The shards of a split or of all, in order, relative to `folder`, once they are checked."""
    files = verify_checksums(folder, under=split and f"{split}/")
    if files is None:
        files = [path.relative_to(folder) for path in folder.glob(f"{split or '*'}/*")]
        _check_unlisted(folder, [path for path in files if _SHARD_NAME.fullmatch(path.name)])
    paths = sorted(path for path in files if _SHARD_NAME.fullmatch(path.name))
    if not paths:
        raise StorageError(f"{folder / split} holds no shards", _FIX)
    return paths


def _check_unlisted(folder: Path, paths: list[Path]) -> None:
    """Only format 1 may lack a list. There, a gap in the numbers still shows a missing shard."""
    present = set(paths)
    for path in paths:
        if _version_of(read_shard(folder / path)) > 1:
            raise damaged(folder, f"{CHECKSUMS} is missing")
        before = path.with_stem(f"{max(int(path.stem) - 1, 0):05d}")
        if before not in present:
            raise damaged(folder, f"{before} is missing")


def list_splits(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in list_shards(folder)})


def open_split(folder: Path, split: str) -> pa.Table:
    """A whole split, mapped into memory."""
    return pa.concat_tables(read_shard(folder / path) for path in list_shards(folder, split))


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
