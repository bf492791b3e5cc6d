"""The `parse_amr` stage."""

from cmvfuse.formats import layout, schema
from cmvfuse.pipeline.amr.task import STAGE, make_task
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.settings import Settings


def run(settings: Settings) -> None:
    run_stage(
        make_task(settings.parse_amr) if settings.views.amr else None,
        stage=STAGE,
        schema=schema.AMR,
        inputs=[layout.SENTENCES],
        out=layout.AMR,
        runner=settings.runner,
    )
