"""Which of the encoder's weights learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cmvfuse.model.network.frozen import frozen_modules, lowest_layers
from cmvfuse.nn.adapters import add_adapters
from cmvfuse.system.progress import note

_PARTS = {
    "lora_": "adapter",
    "pretrained.": "encoder",
    "label_vectors": "labels",
    "role_weights": "labels",
}


class SeenRows(nn.Module):
    """An embedding table of which only the training data's pieces are parameters.

    The other rows get no gradient and embeddings get no weight decay, so they would never move.
    Leaving them out spares the optimiser a fifth of BERT's weights.
    """

    slots: Tensor

    def __init__(self, table: nn.Embedding, seen: Tensor) -> None:
        super().__init__()
        self.table = table.requires_grad_(False)
        self.rows = nn.Parameter(table.weight[seen].clone())
        slots = torch.full((table.num_embeddings,), -1).index_copy(0, seen, torch.arange(len(seen)))
        self.register_buffer("slots", slots, persistent=False)

    def forward(self, pieces: Tensor) -> Tensor:
        slots = self.slots[pieces]
        learned = nn.functional.embedding(slots.clamp_min(0), self.rows)
        return torch.where(slots[..., None] >= 0, learned, self.table(pieces))

    @torch.no_grad()
    def merged(self) -> nn.Embedding:
        self.table.weight[self.slots >= 0] = self.rows
        return self.table.requires_grad_(True)


@contextmanager
def trainable(
    pretrained: Any, *, adapter_rank: int, frozen_layers: int, pieces: np.ndarray
) -> Iterator[None]:
    """Set an encoder up for training on these pieces. Adapters stay in it afterwards."""
    frozen = lowest_layers(pretrained, frozen_layers)
    if frozen_layers and not frozen:  # As in ALBERT, whose layers all have the same weights.
        note("The encoder has no stack of separate layers, so only its embeddings are frozen.")
    embeddings = pretrained.get_input_embeddings()
    if adapter_rank:
        inside = {id(module) for layer in frozen for module in layer.modules()}
        names = tuple(name for name, module in pretrained.named_modules() if id(module) in inside)
        add_adapters(pretrained, adapter_rank, skip=names)
    elif frozen_layers:
        for module in frozen_modules(pretrained, frozen_layers):
            module.requires_grad_(False)
    elif type(embeddings) is nn.Embedding:
        seen = SeenRows(embeddings, torch.from_numpy(np.flatnonzero(np.bincount(pieces))))
        pretrained.set_input_embeddings(seen)
        yield
        pretrained.set_input_embeddings(seen.merged())
        return
    yield


def parameter_groups(
    objective: nn.Module, rates: dict[str, float], weight_decay: float
) -> list[dict[str, Any]]:
    """AdamW's groups, with a rate each for the `encoder`, `adapter`s, `labels` and `fusion`."""
    groups: dict[tuple[str, bool], list[nn.Parameter]] = {}
    for name, parameter in objective.named_parameters():
        if parameter.requires_grad:
            part = next((part for mark, part in _PARTS.items() if mark in name), "fusion")
            looked_up = part == "labels" or "embed" in name or name.endswith(".rows")
            decays = parameter.ndim > 1 and not looked_up
            groups.setdefault((part, decays), []).append(parameter)
    return [
        {"params": parameters, "lr": rates[part], "weight_decay": weight_decay * decays}
        for (part, decays), parameters in groups.items()
    ]
