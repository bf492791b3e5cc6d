"""`cmvfuse stage`: what each entry of `dvc.yaml` runs."""

import pkgutil
from typing import Annotated

import typer

from cmvfuse.errors import SettingsError
from cmvfuse.views import VIEW_OF_STAGE

STAGES = {
    "ingest": "cmvfuse.pipeline.ingest.stage:run",
    "train_knowledge": "cmvfuse.pipeline.knowledge.table.stage:run",
    **dict.fromkeys(VIEW_OF_STAGE, "cmvfuse.pipeline.runner.stage:run_view_stage"),
    "build_features": "cmvfuse.pipeline.features.stage:run",
    "link_models": "cmvfuse.project.links:run",
    "train": "cmvfuse.model.training.stage:run",
    "evaluate": "cmvfuse.model.evaluation.stage:run",
}


def stage(name: Annotated[str, typer.Argument(help=", ".join(STAGES))]) -> None:
    """Run one stage on this folder's params.yaml, without DVC."""
    from cmvfuse.project.outputs import check_no_output_is_named
    from cmvfuse.project.revisions import check_revisions
    from cmvfuse.settings import load_settings
    from cmvfuse.system.process import end_with_dvc

    if name not in STAGES:
        raise SettingsError(f"there is no stage {name}", f"name one of {', '.join(STAGES)}.")
    end_with_dvc()
    settings = load_settings()
    check_revisions()
    check_no_output_is_named(settings)
    run = pkgutil.resolve_name(STAGES[name])
    if name in VIEW_OF_STAGE:
        run(name, settings)
    else:
        run(settings)
