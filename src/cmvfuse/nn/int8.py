"""A `Bert`'s linear layers in 8 bits, on an x86 CPU.

Each piece's vector has a scale of its own, and sums of integers are exact, so a text's answer does
not depend on its batch.
"""

from collections.abc import Callable
from functools import partial

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from cmvfuse.nn.bert import Bert

_SAMPLE = (
    "The fish was fresh, but we waited 45 minutes for a table and nobody said sorry.",
    "I bought this laptop in May. Its screen is great; the battery, sadly, isn't!",
    "runs a bit small so order a size up :) my daughter LOVES the color",
    "Terrible customer service... Would not recommend (broke after two weeks).",
    "Our room on the third floor was quiet, clean and well worth $120 a night.",
    "Does the author ever get to the point? A slow story with a lovely ending.",
)
"""Shows where each dimension usually lies. A few, in RoBERTa, are fifty times the size of most."""

_BELOW_GELU = -0.17
_USUAL_ROWS, _ROW_STEP = 512, 8
_TINY = 1e-12


@torch.no_grad()
def quantise(bert: Bert, tokenizer: Tokenizer) -> None:
    """Replace the linear layers of a model whose projections are joined."""
    sample = [tokenizer.encode(f" {text}").ids for text in _SAMPLE]
    for layer in bert.encoder.layer:
        for owner, name, kind in (
            (layer.attention.self, "joined", CentredLinear),
            (layer.attention.output, "dense", CentredLinear),
            (layer.intermediate, "dense", CentredLinear),
            (layer.output, "dense", AfterGeluLinear),
        ):
            owner[name] = _Waiting(partial(kind, owner[name]), partial(owner.__setitem__, name))
    bert(torch.tensor([piece for text in sample for piece in text]), list(map(len, sample)))
    bert.row_step = _ROW_STEP


class _Waiting(nn.Module):
    """Makes a layer from its first input. That came by exact sums, on any number of threads."""

    def __init__(self, make: Callable[[Tensor], nn.Module], put: Callable[..., None]) -> None:
        super().__init__()
        self._make, self._put = make, put

    def forward(self, states: Tensor) -> Tensor:
        self._put(layer := self._make(states))
        return layer(states)


class _Int8Linear(nn.Module):
    bias: Tensor

    def _pack(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        """Round each row as finely as AVX2 allows. Gives the integers and their scales.

        AVX2 adds each two neighbouring products in 16 bits, which hold 255 times 128 and no more.
        """
        pairs = (weight[:, 0::2] + weight[:, 1::2]).abs_().amax(dim=1)
        largest = torch.maximum(weight.amax(dim=1), -weight.amin(dim=1))
        self._scales = torch.maximum(pairs, largest).clamp_min(_TINY) / 127
        whole = (weight / self._scales[:, None]).round_()
        shape = [_USUAL_ROWS, weight.shape[1]]
        self._weight = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), shape)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        return whole, self._scales

    def _product(self, steps: Tensor, zero: int, scales: Tensor) -> Tensor:
        """`steps` are half a step high, so that cutting off their fractions rounds them."""
        product = torch.ops.onednn.qlinear_pointwise(
            *(steps.to(torch.uint8), 1.0, zero, self._weight, self._scales, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self.bias, product, scales, out=product)


class CentredLinear(_Int8Linear):
    """Takes each dimension's mean away, and shares its excess size with the weights.

    The sharing is SmoothQuant's (Xiao et al. 2023).
    """

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        mean = _mean(sample)
        sizes = (sample - mean).abs().amax(dim=0)
        excess = (sizes / sizes.median().clamp_min(_TINY)).clamp_min(1).sqrt()
        self._shrink, self._shift = 1 / excess, -mean / excess
        self._middle = torch.full_like(mean, 128.5)
        self.bias = layer.bias + (layer.weight * mean).sum(dim=1)
        self._pack(layer.weight * excess)

    def forward(self, states: Tensor) -> Tensor:
        centred = torch.addcmul(self._shift, states, self._shrink)
        largest = torch.maximum(centred.amax(1, keepdim=True), -centred.amin(1, keepdim=True))
        scales = largest.clamp_min_(_TINY) / 127
        steps = torch.addcmul(self._middle, centred, 1 / scales, out=centred)
        return self._product(steps, 128, scales)


class AfterGeluLinear(_Int8Linear):
    """GELU has a floor, so all 256 steps can lie above it."""

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        mean = _mean(sample)
        whole, scales = self._pack(layer.weight)
        # Rounding the weights then leaves the mean input's result as it was.
        rounded = whole.mul_(mean - _BELOW_GELU).sum(dim=1) * scales
        self.bias = layer.bias + (layer.weight * mean).sum(dim=1) - rounded

    def forward(self, states: Tensor) -> Tensor:
        """It overwrites `states`."""
        scales = (states.amax(1, keepdim=True) - _BELOW_GELU).clamp_min_(_TINY) / 255
        steps = states.mul_(1 / scales).add_(0.5 - _BELOW_GELU / scales)
        return self._product(steps, 0, scales)


def _mean(sample: Tensor) -> Tensor:
    return sample.double().mean(dim=0).float()
