"""The `parse_constituency` stage."""

from cmvfuse.formats import layout, schema
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.pipeline.syntax.constituency.task import STAGE, make_task
from cmvfuse.settings import Settings


def run(settings: Settings) -> None:
    run_stage(
        make_task(settings.parse_constituency) if settings.views.constituency else None,
        stage=STAGE,
        schema=schema.CONSTITUENCY,
        inputs=[layout.SENTENCES],
        out=layout.CONSTITUENCY,
        runner=settings.runner,
    )
