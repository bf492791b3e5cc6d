"""Opening the shards that `build_features` wrote."""

from pathlib import Path

import pyarrow as pa

from cmvfuse.errors import StorageError
from cmvfuse.formats.shards import read_split


def open_split(features: Path, split: str) -> pa.Table:
    """A whole split, mapped into memory."""
    shards = list(read_split(features, split))
    if not shards:
        raise StorageError(
            f"{features} has no `{split}` split", "run `dvc pull build_features` or `dvc repro`."
        )
    return pa.concat_tables(shards)
