"""Looking words up in a knowledge table."""

import functools
from pathlib import Path

from cmvfuse.formats import schema
from cmvfuse.formats.knowledge_table import KnowledgeTable, table_identity
from cmvfuse.pipeline.knowledge.lemmas import find_row
from cmvfuse.pipeline.runner.task import Parser, SentenceTask
from cmvfuse.system.files import digest_values

STAGE = "lookup_knowledge"
REVISION = 1

_WORDS_REMEMBERED = 2**16


def make_task(table_folder: Path) -> SentenceTask:
    return SentenceTask(
        stage=STAGE,
        identity=digest_values(REVISION, table_identity(table_folder)),
        settings={},
        schema=schema.KNOWLEDGE,
        load=functools.partial(_load, table_folder.resolve()),
        cacheable=False,
    )


def _load(table_folder: Path) -> Parser:
    table = KnowledgeTable.load(table_folder)
    rows = {word: row for row, word in enumerate(table.words)}
    row_of = functools.lru_cache(_WORDS_REMEMBERED)(
        functools.partial(find_row, rows=rows, forms=table.forms)
    )
    return lambda batch: [{"knowledge_rows": list(map(row_of, row["words"]))} for row in batch]
