"""Recipes: named sets of values for `params.yaml`."""

import copy
from pathlib import Path
from typing import Any

import yaml

from cmvfuse.errors import SettingsError
from cmvfuse.formats.layout import READY_MODELS
from cmvfuse.settings import Settings, validate_settings
from cmvfuse.system.files import read_json

Changes = dict[str, Any]
"""Values under dotted keys, such as `train.epochs`."""

_RESET_WHOLE = ("views", "network", "train", "train_knowledge.model")
_INPUTS = (
    "views",
    "parse_dependency",
    "parse_constituency",
    "parse_amr",
    "align_amr",
    "train_knowledge",
)
_GENTLE_RATES = {
    "train.learning_rate": 0.000025,
    "train.adapter_learning_rate": 0.0001,
    "train.fusion_learning_rate": 0.00025,
    "train.label_learning_rate": 0.0025,
}
"""A quarter of those that train a model from its bare encoder."""


def recipe_changes(name: str, dataset: str) -> Changes:
    """Everything that any recipe sets, so that nothing of an earlier recipe stays behind."""
    recipes = yaml.safe_load(Path(__file__).with_name("recipes.yaml").read_bytes())
    if name not in recipes:
        raise SettingsError(f"there is no recipe {name}", f"name one of {', '.join(recipes)}.")
    special = {recipe: values.pop("datasets", {}) for recipe, values in recipes.items()}
    every_set = [*recipes.values(), *(one for some in special.values() for one in some.values())]
    keys = [*_RESET_WHOLE, *(key for changes in every_set for key in changes)]
    defaults = Settings().model_dump(mode="json")
    reset = {key: value_at(defaults, key) for key in keys}
    return reset | recipes[name] | special[name].get(dataset, {})


def starting_changes(name: str, folder: Path) -> Changes:
    """To start from a trained model, with the parsers and the knowledge table that it knows."""
    stored = read_json(folder / "model.json")["settings"]
    changes = {
        f"{section}.{key}": value for section in _INPUTS for key, value in stored[section].items()
    }
    if name in READY_MODELS:
        changes["train_knowledge.model"] = name
    return changes | _GENTLE_RATES | {"train.start_from": name}


def recipe_settings(name: str, dataset: str, changes: Changes) -> Settings:
    values = Settings().model_dump(mode="json")
    apply_changes(values, recipe_changes(name, dataset))
    apply_changes(values, {"dataset": dataset} | changes)
    return validate_settings(values, f"the recipe {name}")


def value_at(values: Any, key: str) -> Any:
    for name in key.split("."):
        values = values[name]
    return values


def apply_changes(values: Any, changes: Changes) -> None:
    """Change nested settings in place."""
    for key, value in changes.items():
        *sections, name = key.split(".")
        section = values
        for step in sections:
            section = section.setdefault(step, {})
        _assign(section, name, value)


def _assign(section: Any, name: str, value: Any) -> None:
    """Key by key, since the YAML editor's comments hang on the mappings that it read."""
    old = section.get(name)
    if isinstance(old, dict) and isinstance(value, dict):
        for key in old.keys() - value.keys():
            del old[key]
        for key in value:
            _assign(old, key, value[key])
    elif name not in section or old != value:
        section[name] = copy.deepcopy(value)
