"""The `parse_dependency` stage."""

from cmvfuse.formats import layout, schema
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.pipeline.syntax.dependency.task import STAGE, make_task
from cmvfuse.settings import Settings


def run(settings: Settings) -> None:
    run_stage(
        make_task(settings.parse_dependency) if settings.views.dependency else None,
        stage=STAGE,
        schema=schema.DEPENDENCY,
        inputs=[layout.SENTENCES],
        out=layout.DEPENDENCY,
        runner=settings.runner,
    )
