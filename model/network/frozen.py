"""The parts of an encoder that `train.frozen_layers` keeps from learning."""

from typing import Any

from torch import nn

from cmvfuse.errors import SettingsError


def frozen_modules(pretrained: Any, frozen_layers: int) -> list[nn.Module]:
    if not frozen_layers:
        return []
    embeddings = getattr(pretrained, "embeddings", None) or pretrained.get_input_embeddings()
    return [embeddings, *lowest_layers(pretrained, frozen_layers)]


def lowest_layers(pretrained: Any, count: int) -> list[nn.Module]:
    if not count:
        return []
    depth = pretrained.config.num_hidden_layers
    if count >= depth:
        raise SettingsError(f"train.frozen_layers is {count}, but the encoder has {depth} layers")
    return [layer for stack in _stacks(pretrained, depth) for layer in list(stack)[:count]]


def _stacks(module: nn.Module, depth: int) -> list[nn.ModuleList]:
    """The lists with an entry per layer. Some encoders keep one for each part of a layer."""
    if isinstance(module, nn.ModuleList):
        return [module] if len(module) == depth else []
    return [stack for child in module.children() for stack in _stacks(child, depth)]
