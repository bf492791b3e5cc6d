"""The `lookup_knowledge` stage: each word's row in the knowledge table, or -1."""

import functools
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from cmvfuse.formats import layout
from cmvfuse.formats.knowledge_table import KnowledgeTable, table_identity
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.knowledge.lemmas import find_row, is_content_word
from cmvfuse.pipeline.runner.task import Device, Parser, SentenceStage, SentenceTask
from cmvfuse.system.files import digest_values
from cmvfuse.system.progress import note

COLUMNS = pa.schema({"knowledge_rows": pa.list_(pa.int32())})

_WORDS_REMEMBERED = 2**16


def make_task(table_folder: Path) -> SentenceTask:
    return SentenceTask(
        stage="lookup_knowledge",
        identity=digest_values(1, table_identity(table_folder)),
        settings={},
        columns=COLUMNS,
        load=functools.partial(_load, table_folder.resolve()),
        cacheable=False,
    )


def _load(table_folder: Path, device: Device) -> Parser:
    table = KnowledgeTable.load(table_folder)
    rows = {word: row for row, word in enumerate(table.words)}
    row_of = functools.lru_cache(_WORDS_REMEMBERED)(
        functools.partial(find_row, rows=rows, forms=table.forms)
    )
    return lambda batch: [{"knowledge_rows": list(map(row_of, row["words"]))} for row in batch]


def coverage(rows: Iterable[Row]) -> dict[str, float]:
    """Count the running content words of rows with `words` and `knowledge_rows`."""
    seen: Counter[tuple[str, int]] = Counter()
    for row in rows:
        seen.update(zip(row["words"], row["knowledge_rows"], strict=True))
    content = [(found, count) for (word, found), count in seen.items() if is_content_word(word)]
    total = sum(count for _, count in content)
    covered = sum(count for found, count in content if found >= 0)
    return {"content_words": total, "covered": covered, "coverage": covered / max(total, 1)}


def _report_coverage(shards: Iterable[pa.Table]) -> dict[str, float]:
    wanted = ["words", "knowledge_rows"]
    figures = coverage(row for shard in shards for row in shard.select(wanted).to_pylist())
    if figures["covered"]:
        note(f"The knowledge table covers {figures['coverage']:.1%} of the content words.")
    else:
        note(
            f"Warning: the knowledge table has none of the {figures['content_words']} content "
            "words, so the knowledge view is empty. Check train_knowledge.path."
        )
    return figures


STAGE = SentenceStage(
    out=layout.KNOWLEDGE,
    columns=COLUMNS,
    make_task=lambda _, table_folder: make_task(table_folder),
    report=_report_coverage,
    shard_columns=list(COLUMNS),
)
