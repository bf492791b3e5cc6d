"""Dropout that is cheap on a CPU, where torch draws one random number per element."""

import torch
from torch import Tensor, nn

from cmvfuse.nn.pretrained import replace_layers


def drop(states: Tensor, share: float) -> Tensor:
    """Drop `share` of the elements, to the nearest 1/256 on a CPU, and scale up the rest."""
    if states.device.type != "cpu" or share == 0:
        return nn.functional.dropout(states, share)
    dropped = min(round(share * 256), 255)
    draws = torch.empty(-(-states.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[: states.numel()].view(states.shape).ge_(dropped)
    return states * kept.to(states.dtype).mul_(256 / (256 - dropped))


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        return drop(states, self.p) if self.training else states


def set_dropout(network: nn.Module, share: float) -> None:
    """Give every dropout layer, the encoder's too, this share and the cheap draws."""
    for kind in (Dropout, nn.Dropout):  # In this order, no layer is replaced twice.
        replace_layers(network, kind, lambda _: Dropout(share))
