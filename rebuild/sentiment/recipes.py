"""How the two models are trained: the recipes `fast` and `small`, for one pass on a CPU."""

from cmvfuse.project.recipes import Changes, recipe_settings
from cmvfuse.settings import Settings

_SHARED: Changes = {
    "train.epochs": 1,
    "train.warmup_share": 0.05,
    "train.average_epochs": 1,
    "train.store": "adapter",
}
_READY: Changes = {
    "train.batch_size": 12,
    "train.adapter_learning_rate": 0.0005,
    "train.label_learning_rate": 0.02,
    "train.frozen_layers": 2,
    "train.side_sources": {"semeval": 1.0, "mams": 1.0, "mentions": 1.0},
}
_SMALL: Changes = {
    "train.label_learning_rate": 0.01,
    "train.frozen_layers": 1,
    "train.side_sources": {"semeval": 0.5, "mams": 0.3, "mentions": 1.0},
}
_RECIPES = {"ready": ("fast", _READY), "small": ("small", _SMALL)}

SHARES_READ: dict[str, dict[str, float]] = {
    "ready": {
        "dmaste": 0.5,
        "aste": 0.67,
        "memd": 0.67,
        "targets": 0.35,
        "semeval": 0.5,
        "mams": 0.25,
    },
    "small": {},
}
"""Of each source's texts and their copies, where a model reads only some."""


def settings_of(model: str) -> Settings:
    recipe, changes = _RECIPES[model]
    return recipe_settings(recipe, "reviews", _SHARED | changes)
