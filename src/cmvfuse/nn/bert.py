"""BERT and RoBERTa over sequences that lie end to end, so that no time goes on padding.

It gives what transformers' models do without dropout, under the same names of weights. Importing
those takes longer than answering a few hundred reviews.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.errors import ModelError
from cmvfuse.nn.hardware import fp32_on_cpu, send
from cmvfuse.nn.hub import model_folder
from cmvfuse.nn.pretrained import load_transformer
from cmvfuse.system.files import read_json

_COUNT_FROM_PADDING = ("roberta", "xlm-roberta", "camembert")
_SIZES = (
    *("vocab_size", "max_position_embeddings", "type_vocab_size", "pad_token_id", "layer_norm_eps"),
    *("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"),
)
_USUAL = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}

Attend = Callable[[Tensor], Tensor]
"""From (pieces, 3, heads, head width) queries, keys and values to (pieces, width)."""


def read_config(folder: Path) -> SimpleNamespace | None:
    """The folder's `config.json`, if that describes a plain BERT or RoBERTa."""
    with suppress(OSError, ValueError, TypeError):
        config = _USUAL | read_json(folder / "config.json")
        if (
            config.get("model_type") in ("bert", *_COUNT_FROM_PADDING)
            and all(config[key] == value for key, value in _USUAL.items())
            and all(isinstance(config.get(key), int | float) for key in _SIZES)
        ):
            return SimpleNamespace(**config)
    return None


def load_bert(name: str) -> Bert:
    """A pretrained model from the hub or a folder, in fp32."""
    folder = model_folder(name, weights=True)
    if (config := read_config(folder)) is None:
        raise ModelError(f"{name} is not a BERT or a RoBERTa", "name an encoder of those kinds.")
    with suppress(OSError, SafetensorError, RuntimeError):
        return Bert(config).holding(load_file(folder / "model.safetensors"))
    from transformers import AutoModel  # It reads every other layout, and explains a fault.

    return Bert(config).holding(load_transformer(AutoModel, name).state_dict())


class Bert(nn.Module):
    """Its weights mean nothing until it is given some, with `holding` or `load_state_dict`."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config, width = config, config.hidden_size
        rows = {
            "word_embeddings": config.vocab_size,
            "position_embeddings": config.max_position_embeddings,
            "token_type_embeddings": config.type_vocab_size,
        }
        tables = {
            name: nn.Embedding(count, width, _weight=torch.empty(count, width))
            for name, count in rows.items()
        }
        self.embeddings = nn.ModuleDict(tables | {"LayerNorm": _norm(config)})
        layers = nn.ModuleList(Layer(config) for _ in range(config.num_hidden_layers))
        self.encoder: Any = nn.ModuleDict({"layer": layers})
        from_padding = config.model_type in _COUNT_FROM_PADDING
        self._first_position = config.pad_token_id + 1 if from_padding else 0
        self.row_step = 1
        """A CPU's bf16 and int8 kernels are compiled, and kept, for each number of rows."""

    def holding(self, checkpoint: Mapping[str, Tensor]) -> Self:
        """Take its weights from a checkpoint, which may have heads and TensorFlow's names."""
        renamed = {
            name.removeprefix("bert.")
            .removeprefix("roberta.")
            .replace("LayerNorm.gamma", "LayerNorm.weight")
            .replace("LayerNorm.beta", "LayerNorm.bias"): tensor
            for name, tensor in checkpoint.items()
        }
        own = {name: renamed[name].float() for name in self.state_dict() if name in renamed}
        self.load_state_dict(own, assign=True)
        return self.eval()

    def join_projections(self) -> None:
        """Make each layer's query, key and value one product. It then cannot be stored."""
        for layer in self.encoder.layer:
            layer.join_projections()

    def forward(
        self,
        pieces: Tensor,
        lengths: Sequence[int],
        segments: Tensor | None = None,
        added: Tensor | None = None,
    ) -> Tensor:
        """Encode sequences that lie end to end. Neighbours of equal length are the quickest.

        Args:
            pieces: (pieces,), the ids of all the sequences, whose `lengths` are given.
            segments: (pieces,), their token types. By default 0.
            added: (pieces, width), to add to their embeddings.

        Returns:
            (pieces, width).
        """
        tables, ends = self.embeddings, np.cumsum(lengths)
        places = np.arange(ends[-1]) - np.repeat(ends - lengths, lengths) + self._first_position
        states = tables["word_embeddings"](pieces)
        if added is not None:
            states = (states + added).to(states)
        segments = torch.zeros_like(pieces) if segments is None else segments
        states = states + tables["token_type_embeddings"](segments)
        states = states + tables["position_embeddings"](send(places, pieces.device))
        states = tables["LayerNorm"](states)
        if states.is_cpu:
            filler = -len(pieces) % self.row_step
            states = functional.pad(states, (0, 0, 0, filler))
            attend = attention_in_runs([*lengths, *[1] * filler])
        else:
            attend = attention_padded(lengths, states.device)
        for layer in self.encoder.layer:
            states = layer(states, attend)
        return states[: len(pieces)]


class Layer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        width, wide = config.hidden_size, config.intermediate_size
        projections = {name: _linear(width, width) for name in ("query", "key", "value")}
        after = {"dense": _linear(width, width), "LayerNorm": _norm(config)}
        self.attention: Any = nn.ModuleDict(
            {"self": nn.ModuleDict(projections), "output": nn.ModuleDict(after)}
        )
        self.intermediate: Any = nn.ModuleDict({"dense": _linear(width, wide)})
        self.output: Any = nn.ModuleDict(
            {"dense": _linear(wide, width), "LayerNorm": _norm(config)}
        )
        self._heads = config.num_attention_heads

    def join_projections(self) -> None:
        parts = list(self.attention.self.values())
        joined = parts[0]
        joined.out_features *= len(parts)
        joined.weight, joined.bias = (
            nn.Parameter(torch.cat([getattr(part, name).detach() for part in parts]), False)
            for name in ("weight", "bias")
        )
        self.attention["self"] = nn.ModuleDict({"joined": joined})

    def forward(self, states: Tensor, attend: Attend) -> Tensor:
        parts = [projection(states) for projection in self.attention.self.values()]
        projected = torch.cat(parts, dim=-1) if len(parts) > 1 else parts[0]
        heard = attend(projected.view(len(states), 3, self._heads, -1)).to(states.dtype)
        states = self.attention.output.LayerNorm(self.attention.output.dense(heard) + states)
        wide = functional.gelu(self.intermediate.dense(states))
        return self.output.LayerNorm(self.output.dense(wide) + states)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    """With no weights drawn. The meta device would do that too, after importing for a second."""
    layer = nn.Linear(1, 1)
    layer.in_features, layer.out_features = inputs, outputs
    layer.weight = nn.Parameter(torch.empty(outputs, inputs))
    layer.bias = nn.Parameter(torch.empty(outputs))
    return layer


def _norm(config: Any) -> nn.LayerNorm:
    return nn.LayerNorm(config.hidden_size, config.layer_norm_eps)


def attention_in_runs(lengths: Sequence[int]) -> Attend:
    """For a CPU: a call for each run of equal lengths, in fp32, the faster on short texts."""
    runs = [(len(list(run)), length) for length, run in itertools.groupby(lengths)]
    sizes = [count * length for count, length in runs]

    def attend(projected: Tensor) -> Tensor:
        with fp32_on_cpu(projected):
            parts = zip(runs, projected.float().split(sizes), strict=True)
            heard = [_attention(part.unflatten(0, run)) for run, part in parts]
        return torch.cat(heard) if len(heard) > 1 else heard[0]

    return attend


def attention_padded(lengths: Sequence[int], device: torch.device) -> Attend:
    """For a GPU, where padding costs less than many calls."""
    counts, columns = np.array(lengths)[:, None], np.arange(max(lengths))
    real = columns < counts
    spread = send(counts.cumsum(axis=0) - counts + columns * real, device)
    kept, mask = send(np.flatnonzero(real), device), send(real[:, None, None], device)

    def attend(projected: Tensor) -> Tensor:
        padded = projected.index_select(0, spread.flatten()).unflatten(0, spread.shape)
        return _attention(padded, mask).index_select(0, kept)

    return attend


def _attention(projected: Tensor, mask: Tensor | None = None) -> Tensor:
    """From (sequences, length, 3, heads, head width) to (sequences * length, width)."""
    query, key, value = projected.permute(2, 0, 3, 1, 4)
    heard = functional.scaled_dot_product_attention(query, key, value, mask)
    return heard.transpose(1, 2).flatten(2).flatten(0, 1)
