"""Faster prediction in bf16 on a CPU: torch would otherwise rearrange each weight at every call."""

import torch
from torch import Tensor, nn

from cmvfuse.pretrained import replace_layers

_USUAL_ROWS = 512


class PrepackedLinear(nn.Module):
    """`nn.Linear`'s results, from a weight laid out once for oneDNN. It cannot learn or move."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_ROWS)
        self.bias = None if linear.bias is None else linear.bias.detach()

    def forward(self, states: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, "none", [], "")


def prepack(encoder: nn.Module) -> None:
    """Replace the linear layers of an encoder that is in bf16 on the CPU."""
    replace_layers(encoder, nn.Linear, PrepackedLinear)
