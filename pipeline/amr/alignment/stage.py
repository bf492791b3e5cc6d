"""The `align_amr` stage."""

from dataclasses import replace

import pyarrow.compute as pc

from cmvfuse.formats import layout, shards
from cmvfuse.pipeline.amr.alignment.task import NODE_COUNTS, SCHEMA, STAGE, make_task
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.settings import Settings
from cmvfuse.system.files import write_json


def run(settings: Settings) -> None:
    task = None
    if settings.views.amr:
        # The direct backend's edges pass through: a second copy in the cache saves nothing.
        has_graphs = settings.parse_amr.backend != "direct"
        task = replace(make_task(settings.align_amr), cacheable=has_graphs)
    report = run_stage(
        task,
        stage=STAGE,
        schema=SCHEMA,
        inputs=[layout.SENTENCES, layout.AMR],
        out=layout.ALIGNMENT,
        runner=settings.runner,
    )
    totals = dict.fromkeys(NODE_COUNTS, 0)
    for shard in shards.list_shards(layout.ALIGNMENT):
        table = shards.read_shard(layout.ALIGNMENT / shard)
        for name in totals:
            totals[name] += pc.sum(table[name], min_count=0).as_py()
    write_json(layout.REPORTS / f"{STAGE}.json", report | totals)
