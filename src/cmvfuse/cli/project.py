"""`cmvfuse init` and `cmvfuse use`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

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
    recipe: Annotated[str, typer.Argument(help="quick, paper, fast, small or best")],
    dataset: Annotated[str | None, typer.Option(help=f"A folder in {DATASETS}/.")] = None,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Go on training ready, small, or a model's folder."),
    ] = None,
) -> None:
    """Write a recipe's values into params.yaml, and list those that changed."""
    from cmvfuse.project.editing import write_params
    from cmvfuse.project.recipes import recipe_changes, starting_changes
    from cmvfuse.settings import load_settings

    settings = load_settings()
    dataset = dataset or settings.dataset
    if not (DATASETS / dataset).is_dir():
        known = ", ".join(sorted(path.name for path in DATASETS.glob("*/")))
        raise SettingsError(
            f"there is no data set {dataset}",
            f"put its files in {DATASETS / dataset}/, or name one of {known}.",
        )
    changes = {"dataset": dataset} | recipe_changes(recipe, dataset)
    if start_from is not None:
        from cmvfuse.model.folder import find_model

        changes |= starting_changes(start_from, find_model(start_from))
    write_params(PARAMS, changes)
    before, after = (
        dict(_flat(each.model_dump(mode="json"))) for each in (settings, load_settings())
    )
    for key in before | after:
        if before.get(key) != after.get(key):
            print(f"{key}: {json.dumps(before.get(key))} -> {json.dumps(after.get(key))}")
    print(f"{PARAMS} holds the {recipe} recipe, on {dataset}. Next: dvc repro")


def _flat(values: dict[str, Any], section: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{section}{name}.")
        else:
            yield section + name, value
