"""The aligner as a per-sentence task."""

from functools import cached_property, partial
from pathlib import Path

import pyarrow as pa

from cmvfuse.errors import InputError, ModelError
from cmvfuse.formats import layout, schema
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.amr.alignment.edges import word_edges
from cmvfuse.pipeline.amr.alignment.graph import parse_graph
from cmvfuse.pipeline.amr.alignment.model import FILE_NAME, AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.subgraphs import Basis, Subgraphs
from cmvfuse.pipeline.runner.task import SentenceTask
from cmvfuse.settings.parsers import AlignerSettings
from cmvfuse.system.files import digest_path, digest_values

STAGE = "align_amr"
REVISION = 2
"""Raise it when a change to the code changes the edges."""

MAX_WORDS = 500

BUNDLED = layout.BUNDLED / "aligner"
NODE_COUNTS = ("nodes", "guessed_nodes", "unaligned_nodes")
"""Columns beside the edges, so that a sentence from the cache still counts in the report."""
SCHEMA = pa.schema([*schema.AMR, *((name, pa.int16()) for name in NODE_COUNTS)])


def make_task(section: AlignerSettings) -> SentenceTask:
    folder = section.path or BUNDLED
    if not (folder / FILE_NAME).is_file():
        raise ModelError(
            f"{folder} holds no {FILE_NAME}",
            f"set align_amr.path to a rebuilt aligner's folder, or to {layout.NO_PATH}.",
        )
    return SentenceTask(
        stage=STAGE,
        identity=digest_values(STAGE, REVISION, digest_path(folder / FILE_NAME)),
        settings=section.model_dump(mode="json"),
        schema=SCHEMA,
        load=partial(RowAligner, folder),
        reads=("words", "amr", "amr_edges"),
    )


class RowAligner:
    """Adds edges to the rows that have only a graph. The model loads at the first of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _model(self) -> AlignerModel:
        return AlignerModel.load(self._folder)

    def __call__(self, rows: list[Row]) -> list[Row | None]:
        return [self._align(row) for row in rows]

    def _align(self, row: Row) -> Row | None:
        columns = {"amr": row["amr"], "amr_edges": row["amr_edges"]}
        if row["amr"] is None or row["amr_edges"] is not None:
            return columns | dict.fromkeys(NODE_COUNTS)
        if len(row["words"]) > MAX_WORDS:
            return None
        try:
            graph = parse_graph(row["amr"])
        except InputError:
            return None
        sentence = Sentence(row["words"], graph, self._model.spelling)
        subgraphs = Subgraphs(sentence, self._model)
        bases = [subgraphs.bases[fragment] for fragment in sentence.fragment_of.values()]
        counts = len(bases), bases.count(Basis.GUESSED), bases.count(Basis.WORDLESS)
        columns["amr_edges"] = [
            {"source": source, "role": role, "target": target}
            for source, role, target in word_edges(sentence, subgraphs)
        ]
        return columns | dict(zip(NODE_COUNTS, counts, strict=True))
