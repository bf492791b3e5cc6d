"""A Hugging Face encoder, as a source of word vectors."""

import inspect
from typing import Any

import torch
from torch import Tensor, nn

from cmvfuse.model.data.batch import Batch
from cmvfuse.nn.hardware import fp32_on_cpu


class WordEncoder(nn.Module):
    """A word's vector is the mean of its pieces'."""

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        if getattr(pretrained, "pooler", None) is not None:
            pretrained.pooler = None  # Unused, so it would get no gradient.
        self.pretrained = pretrained
        self.width: int = pretrained.config.hidden_size
        self._takes_segments = "token_type_ids" in inspect.signature(pretrained.forward).parameters

    def forward(self, batch: Batch) -> Tensor:
        """Returns: (batch, words, width), zero on padding."""
        segments = {"token_type_ids": batch.segments} if self._takes_segments else {}
        states = self.pretrained(
            input_ids=batch.pieces, attention_mask=batch.piece_mask, **segments
        ).last_hidden_state
        words = torch.arange(batch.word_mask.shape[1], device=states.device)
        return mean_over(batch.piece_words[:, None, :] == words[:, None], states)


def mean_over(members: Tensor, states: Tensor) -> Tensor:
    """Average (batch, items, width) over each group of (batch, groups, items); 0 if empty."""
    weights = members.float()
    with fp32_on_cpu(states):
        return (weights / weights.sum(dim=-1, keepdim=True).clamp_min(1)) @ states.float()
