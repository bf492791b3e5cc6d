"""One DVC project serves every run, so DVC's run cache shares the parses between them."""

import shutil
import subprocess

from benchmarks.grid.cells import RUNS, Cell
from cmvfuse.formats import layout
from cmvfuse.project.create import create_project
from cmvfuse.project.editing import write_params
from cmvfuse.settings import Settings
from cmvfuse.system.files import replacing_folder

PROJECT = RUNS / "project"


def build_shards(cell: Cell) -> None:
    """Parse with every view on, and keep the shards where a training machine can fetch them."""
    _repro(cell.settings().model_copy(update={"views": Settings().views}), "build_features")
    with replacing_folder(cell.shards) as folder:
        shutil.copytree(PROJECT / layout.FEATURES, folder, dirs_exist_ok=True)


def train_through_dvc(cell: Cell) -> None:
    build_shards(cell)
    for stage in (
        "link_models",
        "train",
        "evaluate",
    ):  # A hundred models would fill the disk, so none is cached.
        _repro(cell.settings(), "--no-commit", "--single-item", stage)


def _repro(settings: Settings, *arguments: str) -> None:
    create_project(PROJECT)
    params = PROJECT / layout.PARAMS
    write_params(params, settings.model_dump(mode="json"))
    subprocess.run(["dvc", "repro", *arguments], cwd=PROJECT, check=True)
