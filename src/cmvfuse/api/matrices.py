"""A split of shards as a `datasets.Dataset`, with the dense matrices of Eq 1 to 3."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from cmvfuse.errors import SettingsError
from cmvfuse.formats.shards import list_splits, open_split, provenance_of
from cmvfuse.model.data.arrays import list_lengths, offsets_of
from cmvfuse.model.data.corpus import read_graphs
from cmvfuse.settings import Settings, validate_settings
from cmvfuse.system.files import digest_values


def open_with_matrices(folder: Any, split: str, constituency_layers: int) -> Dataset:
    if not isinstance(folder, str | os.PathLike):
        raise SettingsError(f"`folder` is {folder!r}", "name a project's data/features.")
    folder = Path(folder)
    if split not in [path.name for path in folder.glob("*/") if any(path.glob("*.arrow"))]:
        splits = ", ".join(list_splits(folder))
        raise SettingsError(f"{folder} has no split {split}", f"name one of {splits}.")
    layers = {"network": {"layers": {"constituency": constituency_layers}}}
    settings = validate_settings(layers, "constituency_layers")
    table = open_split(folder, split)
    # Without a fingerprint, `datasets` would copy the whole table to make one.
    fingerprint = digest_values(provenance_of(table), split)
    table = table.replace_schema_metadata()
    sentences = Dataset(table, fingerprint=fingerprint)
    return sentences.with_transform(partial(_with_matrices, table.schema, settings))


def _with_matrices(schema: pa.Schema, settings: Settings, batch: dict[str, Any]) -> dict[str, Any]:
    if not batch.keys() >= set(schema.names):  # A single column is being read.
        return batch
    table = pa.Table.from_pydict({name: batch[name] for name in schema.names}, schema)
    lengths = list_lengths(table["words"])
    offsets = offsets_of(lengths)
    for view, graph in read_graphs(table, offsets, settings).items():
        batch[f"{view}_matrix"] = [
            graph.matrices(offsets[place : place + 1], np.ones((1, length), bool))[0]
            for place, length in enumerate(lengths)
        ]
    return batch
