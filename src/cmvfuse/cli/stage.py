"""`cmvfuse stage`: what each entry of `dvc.yaml` runs."""

import importlib
from typing import Annotated

import typer

from cmvfuse.errors import SettingsError

STAGES = {
    "ingest": "cmvfuse.pipeline.ingest.stage",
    "parse_dependency": "cmvfuse.pipeline.syntax.dependency.stage",
    "parse_constituency": "cmvfuse.pipeline.syntax.constituency.stage",
    "parse_amr": "cmvfuse.pipeline.amr.stage",
    "align_amr": "cmvfuse.pipeline.amr.alignment.stage",
    "train_knowledge": "cmvfuse.pipeline.knowledge.table.stage",
    "lookup_knowledge": "cmvfuse.pipeline.knowledge.stage",
    "build_features": "cmvfuse.pipeline.features.stage",
    "train": "cmvfuse.model.training.stage",
    "evaluate": "cmvfuse.model.evaluation.stage",
}


def stage(name: Annotated[str, typer.Argument(help=", ".join(STAGES))]) -> None:
    """Run one stage on this folder's params.yaml, without DVC."""
    from cmvfuse.project.revisions import check_revisions
    from cmvfuse.settings import load_settings

    if name not in STAGES:
        raise SettingsError(f"there is no stage {name}", f"name one of {', '.join(STAGES)}.")
    settings = load_settings()
    check_revisions()
    importlib.import_module(STAGES[name]).run(settings)
