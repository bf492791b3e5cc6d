"""The `align_amr` stage, and how Eq 1 is stored."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.errors import ModelError
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row
from cmvfuse.formats.roles import canonical_edge, role_id
from cmvfuse.pipeline.amr.alignment.model import FILE_NAME, AlignerModel
from cmvfuse.pipeline.amr.columns import AMR_COLUMNS
from cmvfuse.pipeline.runner.task import (
    Device,
    Parser,
    SentenceStage,
    SentenceTask,
    library_versions,
)
from cmvfuse.settings.pipeline import AlignerSettings
from cmvfuse.system.files import digest_path, digest_values

BUNDLED = layout.BUNDLED / "aligner"
NODE_COUNTS = ("nodes", "guessed_nodes", "unaligned_nodes")
"""Columns beside the edges, so that a sentence from the cache still counts in the report."""
COLUMNS = pa.schema([*AMR_COLUMNS, *((name, pa.int16()) for name in NODE_COUNTS)])

_ENTRIES = ("amr_sources", "amr_targets", "amr_roles")


def make_task(section: AlignerSettings, *, cacheable: bool = True) -> SentenceTask:
    folder = section.path or BUNDLED
    if not (folder / FILE_NAME).is_file():
        raise ModelError(
            f"{folder} holds no {FILE_NAME}",
            f"set align_amr.path to a rebuilt aligner's folder, or to {layout.NO_PATH}.",
        )
    return SentenceTask(
        stage="align_amr",
        identity=digest_values("align_amr", 2, digest_path(folder / FILE_NAME)),
        settings=section.model_dump(mode="json"),
        columns=COLUMNS,
        load=partial(_load, folder),
        reads=("words", *AMR_COLUMNS.names),
        cacheable=cacheable,
        conditions=_conditions,
    )


def _conditions(device: Device) -> dict[str, str]:
    return library_versions("penman")


def _load(folder: Path, device: Device) -> Parser:
    """Adds edges to the rows that have only a graph. The aligner loads at the first of them."""
    model = cache(partial(AlignerModel.load, folder))

    def with_edges(row: Row) -> Row | None:
        if row["amr"] is None or row["amr_edges"] is not None:
            return {name: row.get(name) for name in COLUMNS.names}
        from cmvfuse.pipeline.amr.alignment.aligner import align

        return align(row["words"], row["amr"], model())

    return lambda rows: list(map(with_edges, rows))


def _count_nodes(shards: Iterable[pa.Table]) -> dict[str, float]:
    totals: Counter[str] = Counter()
    for shard in shards:
        totals.update({name: pc.sum(shard[name], min_count=0).as_py() for name in NODE_COUNTS})
    return dict(totals)


def _matrix_entries(row: Row) -> Row:
    """Eq 1 off the diagonal, sorted by source. Of two roles between the same words, the first."""
    if row["amr_edges"] is None:
        return dict.fromkeys(_ENTRIES)
    roles: dict[tuple[int, int], int] = {}
    for edge in row["amr_edges"]:
        source, role, target = canonical_edge(edge["source"], edge["role"], edge["target"])
        if source != target:
            roles.setdefault((source, target), role_id(role))
    entries = sorted((*cell, role) for cell, role in roles.items())
    return {name: [entry[part] for entry in entries] for part, name in enumerate(_ENTRIES)}


STAGE = SentenceStage(
    out=layout.ALIGNMENT,
    inputs=(layout.SENTENCES, layout.AMR),
    columns=COLUMNS,
    # The direct backend's edges pass through: a second copy in the cache saves nothing.
    make_task=lambda settings, _: make_task(
        settings.align_amr, cacheable=settings.parse_amr.backend != "direct"
    ),
    report=_count_nodes,
    shard_columns=[pa.field(name, pa.list_(pa.int16())) for name in _ENTRIES],
    to_shard=_matrix_entries,
)
