"""The `lookup_knowledge` stage."""

from collections.abc import Iterator

from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.knowledge.coverage import coverage
from cmvfuse.pipeline.knowledge.task import STAGE, make_task
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.settings import Settings
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note


def run(settings: Settings) -> None:
    task = make_task(layout.KNOWLEDGE_TABLE) if settings.views.knowledge else None
    report = run_stage(
        task,
        stage=STAGE,
        schema=schema.KNOWLEDGE,
        inputs=[layout.SENTENCES],
        out=layout.KNOWLEDGE,
        runner=settings.runner,
    )
    if task is None:
        return
    report |= coverage(_looked_up())
    write_json(layout.REPORTS / f"{STAGE}.json", report)
    if report["covered"]:
        note(f"The knowledge table covers {report['coverage']:.1%} of the content words.")
    else:
        note(
            f"Warning: the knowledge table has none of the {report['content_words']} content "
            "words, so the knowledge view is empty. Check train_knowledge.path."
        )


def _looked_up() -> Iterator[Row]:
    for shard in shards.list_shards(layout.KNOWLEDGE):
        table, _ = shards.read_joined([layout.SENTENCES, layout.KNOWLEDGE], shard)
        yield from table.select(["words", "knowledge_rows"]).to_pylist()
