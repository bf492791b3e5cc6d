"""Low-rank adapters (LoRA), which the bundled models and some recipes keep over a frozen model."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from cmvfuse.formats.checksums import damaged
from cmvfuse.nn.prepacking import can_pack, linear, packed
from cmvfuse.nn.pretrained import replace_layers

_SCALE = 2
_DOWN, _UP = ".lora_down", ".lora_up"


class AdaptedLinear(nn.Module):
    """x (W + 2 up down)^T + b, where W never learns.

    PEFT's layer gives the same, but passes over its wide output three more times each way.
    """

    def __init__(self, layer: Any, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.lora_down = nn.Parameter(self.weight.new_empty(rank, layer.in_features))
        self.lora_up = nn.Parameter(self.weight.new_zeros(layer.out_features, rank))
        nn.init.kaiming_uniform_(self.lora_down, a=math.sqrt(5))
        self.packed: tuple[Tensor, Tensor] | None = None
        """W and its transpose, for the two directions."""

    def forward(self, states: Tensor) -> Tensor:
        device = states.device.type
        autocast = torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
        dtype = torch.get_autocast_dtype(device) if autocast else states.dtype
        tensors = states.flatten(0, -2), self.bias, self.lora_down, self.lora_up
        cast = (None if tensor is None else tensor.to(dtype) for tensor in tensors)
        weight = self.weight.to(dtype)
        frozen = self.packed if self.packed and dtype == torch.bfloat16 else (weight, weight.T)
        return _AdaptedProduct.apply(*cast, frozen).unflatten(0, states.shape[:-1])

    def merged_weight(self) -> Tensor:
        return self.weight.float().addmm(self.lora_up, self.lora_down, alpha=_SCALE).detach()


class _AdaptedProduct(torch.autograd.Function):
    """Adds each adapter's product into the frozen layer's result, in place."""

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        bias: Tensor | None,
        down: Tensor,
        up: Tensor,
        frozen: tuple[Tensor, Tensor],
    ) -> Tensor:
        weight, ctx.transposed = frozen
        narrow = (states @ down.T).mul_(_SCALE)
        ctx.save_for_backward(states, down, up, narrow)
        return linear(states, weight, bias).addmm_(narrow, up.T)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, down, up, narrow = ctx.saved_tensors
        to_narrow, to_states = (gradient @ up).mul_(_SCALE), None
        if ctx.needs_input_grad[0]:
            to_states = linear(gradient, ctx.transposed).addmm_(to_narrow, down)
        to_bias = gradient.sum(dim=0) if ctx.needs_input_grad[1] else None
        return to_states, to_bias, to_narrow.T @ states, gradient.T @ narrow, None


def add_adapters(model: nn.Module, rank: int, *, skip: tuple[str, ...] = ("lm_head",)) -> None:
    """Freeze `model`, in place, and adapt each linear layer but those whose names end in `skip`.

    An adapter that is there already goes on learning, unless it is skipped.
    """
    for name, parameter in model.named_parameters():
        layer = name.rpartition(".")[0]
        parameter.requires_grad_(name.endswith((_DOWN, _UP)) and not layer.endswith(skip))
    skipped = {module for name, module in model.named_modules() if name.endswith(skip)}
    replace_layers(
        model,
        nn.Linear,
        lambda layer: layer if layer in skipped else AdaptedLinear(layer, rank),
    )


def store_frozen_in_bf16(model: nn.Module) -> None:
    """For training under bf16 autocast, once `model` is on its device.

    Autocast would convert these weights at every step, and on a CPU the states between them too.
    """
    for parameter in model.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.bfloat16()
    for layer in model.modules():
        if isinstance(layer, AdaptedLinear) and can_pack(layer.weight.device):
            layer.packed = packed(layer.weight), packed(layer.weight.T)


def trained_tensors(model: nn.Module) -> dict[str, Tensor]:
    """What training changed, for `load_trained`: adapters, and all else that is not frozen."""
    return {
        name: (_SCALE * value if name.endswith(_UP) else value).detach().cpu().contiguous()
        for name, value in model.named_parameters()
        if value.requires_grad or name.endswith((_DOWN, _UP))
    }


def merged_tensors(model: nn.Module) -> dict[str, Tensor]:
    """Every weight, with adapters merged, under the names of a model that has none."""
    tensors = {k: v for k, v in model.state_dict().items() if not k.endswith((_DOWN, _UP))}
    for name, module in model.named_modules():
        if isinstance(module, AdaptedLinear):
            tensors[f"{name}.weight"] = module.merged_weight()
    return {name: value.cpu().contiguous() for name, value in tensors.items()}


@torch.no_grad()
def load_trained(
    model: nn.Module,
    tensors: Mapping[str, Tensor],
    origin: Path,
    *,
    adapted: nn.Module | None = None,
    frozen: Iterable[nn.Module] = (),
    merge: bool = True,
) -> None:
    """Put `trained_tensors` into a model without adapters, which are merged into its weights.

    Every weight outside `adapted` and `frozen` must be there, and an adapter for every linear layer
    of `adapted` outside `frozen`. Without `merge`, the adapters stay apart, to be trained further.
    """
    still = {module for part in frozen for module in part.modules()}
    inside = set(adapted.modules()) - still if adapted else set()
    pretrained = {weight for module in still | inside for weight in module.parameters(False)}
    needed = {name for name, weight in model.named_parameters() if weight not in pretrained}
    for name, module in model.named_modules():
        if module in inside and type(module) is nn.Linear:
            needed |= {name + _DOWN, name + _UP}
    if missing := needed - tensors.keys():
        raise damaged(origin, f"it lacks weights, such as {min(missing)}")
    for name, value in tensors.items():
        if name.endswith(_DOWN):
            layer = name.removesuffix(_DOWN)
            if merge:
                weight = model.get_parameter(f"{layer}.weight")
                weight.addmm_(tensors[layer + _UP].to(weight), value.to(weight))
            else:
                apart = AdaptedLinear(model.get_submodule(layer), rank=len(value))
                apart.lora_down.copy_(value)
                apart.lora_up.copy_(tensors[layer + _UP].float() / _SCALE)
                model.set_submodule(layer, apart)
        elif not name.endswith(_UP):
            model.get_parameter(name).copy_(value)
