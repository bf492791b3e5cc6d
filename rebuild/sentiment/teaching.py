"""The teacher labels the unlabelled reviews, and they join the training split."""

import multiprocessing
import shutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

from cmvfuse.formats import shards
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.records import Row
from cmvfuse.model.folder import Model, load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import ready_to_predict
from cmvfuse.nn.hardware import has_fast_bf16

_LABELLED_COPIES = 2
"""So that the labelled texts are about half of an epoch's."""
_TEXTS_PER_COPY = 10**6


def write_taught(features: Path, teacher: Path, out: Path, workers: int) -> None:
    labelled, unlabelled = (shards.list_shards(features, name) for name in ("train", "unlabelled"))
    with (
        writing_with_checksums(out) as folder,
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
    ):
        left_out = shutil.ignore_patterns("train", "unlabelled")
        shutil.copytree(features, folder, ignore=left_out, dirs_exist_ok=True)
        tables = list(pool.map(partial(_taught, teacher), (features / path for path in unlabelled)))
        for copy in range(1, _LABELLED_COPIES + 1):
            for table in map(shards.read_shard, (features / path for path in labelled)):
                indices = table["text_index"].to_numpy() + copy * _TEXTS_PER_COPY
                tables.append(_with_column(table, "text_index", indices))
        for number, table in enumerate(tables):
            path = folder / "train" / f"{number:05d}.arrow"
            shards.write_shard(path, table, shards.provenance_of(table))


@cache
def _teacher(folder: Path) -> Model:
    return ready_to_predict(load_model(folder))


def _taught(teacher: Path, shard: Path) -> pa.Table:
    model, table = _teacher(teacher), shards.read_shard(shard)
    with torch.autocast(model.device.type, torch.bfloat16, has_fast_bf16(model.device)):
        answers = predict_aspects(model, table, extract=True)
    opinions = [
        opinion | {f"aspect_{end}": aspect and aspect[end] for end in ("start", "end")}
        for opinion in answers.opinions_on_found or []
        for aspect in [opinion["aspect"]]
    ]
    for name, spans in (("aspects", answers.found or []), ("opinions", opinions)):
        table = _with_column(table, name, _by_sentence(spans, table))
    return table


def _by_sentence(spans: list[Row], table: pa.Table) -> list[list[Row]]:
    of_text = defaultdict(list)
    for span in spans:
        of_text[span["text_index"]].append(span)
    return [
        [
            span
            | {"word_start": starts.index(span["start"]), "word_end": ends.index(span["end"]) + 1}
            for span in of_text[text]
            if starts[0] <= span["start"] < ends[-1]
        ]
        for text, starts, ends in zip(
            *(table[name].to_pylist() for name in ("text_index", "word_starts", "word_ends")),
            strict=True,
        )
    ]


def _with_column(table: pa.Table, name: str, values: list[list[Row]] | np.ndarray) -> pa.Table:
    field = table.schema.field(name)
    return table.set_column(table.column_names.index(name), field, pa.array(values, field.type))
