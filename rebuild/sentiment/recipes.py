"""How the three models are trained: the recipes `fast` and `small`, with these changes."""

from cmvfuse.project.recipes import Changes, recipe_settings
from cmvfuse.settings import Settings

_SHARED: Changes = {
    "network.max_length": 128,
    "train.batch_size": 64,
    "train.warmup_share": 0.05,
    "train.average_epochs": 1,
    "train.label_learning_rate": 0.01,
    "train.side_sources": {"semeval": 1.0, "mams": 1.0, "mentions": 1.0},
    "train.store": "adapter",
}
_NO_VIEWS = {f"views.{view}": False for view in ("amr", "dependency", "constituency", "knowledge")}
_TEACHER: Changes = {
    "network.encoder": "FacebookAI/roberta-large",
    "network.adapter_rank": 0,
    "train.learning_rate": 0.000025,
    "train.fusion_learning_rate": 0.0005,
    "train.epochs": 4,
    "train.store": "whole",
}
_READY: Changes = {
    "network.adapter_rank": 48,
    "train.adapter_learning_rate": 0.0005,
    "train.epochs": 2,
}
_SMALL: Changes = {
    "network.adapter_rank": 128,
    "train.adapter_learning_rate": 0.001,
    "train.epochs": 4,
}
_RECIPES = {
    "teacher": ("fast", _TEACHER | _NO_VIEWS),
    "ready": ("fast", _READY),
    "small": ("small", _SMALL),
    "small-no-views": ("small", _SMALL | _NO_VIEWS),
}


def settings_of(model: str) -> Settings:
    recipe, changes = _RECIPES[model]
    return recipe_settings(recipe, "reviews", _SHARED | changes)
