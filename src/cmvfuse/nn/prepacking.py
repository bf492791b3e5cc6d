"""Frozen bf16 layers on a CPU, where torch would otherwise rearrange each weight at every call."""

import torch
from torch import Tensor, nn

from cmvfuse.nn.bert import Bert
from cmvfuse.nn.hardware import has_fast_bf16
from cmvfuse.nn.pretrained import replace_layers

_USUAL_ROWS, _ROW_STEP = 512, 32


def can_pack(device: torch.device) -> bool:
    return device.type == "cpu" and has_fast_bf16(device)


def packed(weight: Tensor) -> Tensor:
    """A bf16 weight on the CPU, laid out once for oneDNN. It cannot learn or move."""
    return torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _USUAL_ROWS)


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch's `linear`, for a weight that may be `packed`."""
    if weight.is_mkldnn:
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
    return nn.functional.linear(states, weight, bias)


class PrepackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = packed(layer.weight)
        self.bias = None if layer.bias is None else layer.bias.detach()

    def forward(self, states: Tensor) -> Tensor:
        return linear(states, self.weight, self.bias)


def prepack(encoder: nn.Module) -> None:
    """Replace the linear layers of an encoder that is in bf16 on the CPU."""
    for module in encoder.modules():
        if isinstance(module, Bert):
            module.row_step = _ROW_STEP
    replace_layers(encoder, nn.Linear, PrepackedLinear)
