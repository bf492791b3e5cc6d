"""A Hugging Face encoder, as a source of word vectors."""

import inspect
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from cmvfuse.errors import ModelError
from cmvfuse.model.data.batch import Batch
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.nn.bert import Bert
from cmvfuse.nn.hardware import fp32_on_cpu

BF16_ENCODERS = (
    *("albert", "bert", "big_bird", "camembert", "deberta-v2", "distilbert", "electra", "ernie"),
    *("longformer", "mobilebert", "modernbert", "mpnet", "roberta", "xlm-roberta"),
)
"""The types that are tested in bf16. Any other stays in fp32: many mix the two types, and crash."""

_CHOOSE_ANOTHER = "set network.encoder to a text encoder, such as FacebookAI/roberta-base."


class WordEncoder(nn.Module):
    """A word's vector is the mean of its pieces'."""

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        if not hasattr(pretrained.config, "hidden_size"):
            raise ModelError(f"{pretrained.name_or_path} is not a text encoder", _CHOOSE_ANOTHER)
        if getattr(pretrained, "pooler", None) is not None:
            pretrained.pooler = nn.Identity()  # Unused, so neither run nor stored.
        self.pretrained = pretrained
        self.width: int = pretrained.config.hidden_size
        self.takes_bf16 = pretrained.config.model_type in BF16_ENCODERS
        self._takes_segments = "token_type_ids" in inspect.signature(pretrained.forward).parameters

    def forward(self, batch: Batch) -> Tensor:
        """Returns: (batch, words, width), zero on padding."""
        states = self._piece_states(batch.pieces, batch.segments, batch.piece_mask)
        words = torch.arange(batch.word_mask.shape[1], device=states.device)
        return mean_over(batch.piece_words[:, None, :] == words[:, None], states)

    @torch.no_grad()
    def check(self, tokenizer: WordTokenizer) -> None:
        """Refuse a model that does not turn each of its tokenizer's pieces into one vector."""
        name = self.pretrained.name_or_path
        if self.pretrained.config.is_encoder_decoder:
            raise ModelError(f"{name} is an encoder with a decoder", _CHOOSE_ANOTHER)
        pieces = torch.full((1, 12), tokenizer.pretrained.vocab_size - 1)
        segments = torch.full_like(pieces, tokenizer.frame.aspect_segment)
        try:
            self.pretrained.get_input_embeddings()
            states = self._piece_states(pieces, segments, torch.ones_like(pieces))
        except Exception as error:  # Each architecture fails in its own way.
            cause = str(error).partition("\n")[0]
            raise ModelError(
                f"{name} cannot encode its tokenizer's word pieces: {cause}", _CHOOSE_ANOTHER
            ) from error
        if states.shape != (*pieces.shape, self.width):
            raise ModelError(f"{name} does not give one vector per word piece", _CHOOSE_ANOTHER)

    def _piece_states(self, pieces: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        if isinstance(self.pretrained, Bert):
            real = self.pretrained(pieces[mask], mask.sum(dim=1).tolist(), segments[mask])
            return real.new_zeros((*mask.shape, self.width)).index_put_((mask,), real)
        typed = {"token_type_ids": segments} if self._takes_segments else {}
        with nullcontext() if self.takes_bf16 else torch.autocast(mask.device.type, enabled=False):
            # Integers, as tokenizers give them: some encoders do sums with the mask.
            output = self.pretrained(input_ids=pieces, attention_mask=mask.long(), **typed)
        return output.last_hidden_state


def mean_over(members: Tensor, states: Tensor) -> Tensor:
    """Average (batch, items, width) over each group of (batch, groups, items); 0 if empty."""
    weights = members.float()
    with fp32_on_cpu(states):
        return (weights / weights.sum(dim=-1, keepdim=True).clamp_min(1)) @ states.float()
