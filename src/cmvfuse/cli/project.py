"""`cmvfuse init` and `cmvfuse use`."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.errors import SettingsError
from cmvfuse.formats.layout import DATASETS, PARAMS


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a git and DVC project, or bring one up to this release of cmvfuse."""
    from cmvfuse.project.create import create_project

    if create_project(folder):
        print(f"Made a project in {folder}. Run `dvc repro` there to train on the sample.")
    else:
        print(f"{folder} is at this release. `dvc repro` reruns the stages that changed.")


def use(
    recipe: Annotated[str, typer.Argument(help="quick, paper, fast or best")],
    dataset: Annotated[str | None, typer.Option(help=f"A folder in {DATASETS}/.")] = None,
) -> None:
    """Write a recipe's values into params.yaml."""
    from cmvfuse.project.editing import write_params
    from cmvfuse.project.recipes import recipe_changes
    from cmvfuse.settings import load_settings

    settings = load_settings()
    dataset = dataset or settings.dataset
    if not (DATASETS / dataset).is_dir():
        known = ", ".join(sorted(path.name for path in DATASETS.glob("*/")))
        raise SettingsError(
            f"there is no data set {dataset}",
            f"put its files in {DATASETS / dataset}/, or name one of {known}.",
        )
    write_params(PARAMS, {"dataset": dataset} | recipe_changes(recipe, dataset))
    print(f"{PARAMS} holds the {recipe} recipe, on {dataset}. Next: dvc repro")
