"""The `train_knowledge` stage."""

import numpy as np

from cmvfuse.formats import layout
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.pipeline.knowledge.table.build import build_table
from cmvfuse.settings import Settings
from cmvfuse.system.files import write_json


def run(settings: Settings) -> None:
    if settings.views.knowledge:
        table, figures = build_table(settings.train_knowledge)
    else:
        no_vectors = np.zeros((0, settings.train_knowledge.dimensions), np.int8)
        table, figures = KnowledgeTable([], no_vectors, {}), {}
    with writing_with_checksums(layout.KNOWLEDGE_TABLE) as folder:
        table.save(folder)
    report = {"words": len(table.words), "dimensions": table.vectors.shape[1], **figures}
    write_json(layout.REPORTS / "train_knowledge.json", report)
