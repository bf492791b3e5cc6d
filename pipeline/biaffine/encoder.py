"""A vector for each word, from an encoder of BERT's architecture."""

import torch
from torch import Tensor, nn

from cmvfuse.nn.pretrained import load_transformer
from cmvfuse.pipeline.biaffine.pieces import SHAPES, PieceBatch


class ParserEncoder(nn.Module):
    """The mean of a word's pieces. Letter case and word boundaries are added to the input."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel

        super().__init__()
        self.name = name
        self.transformer = load_transformer(
            AutoModel, name, add_pooling_layer=False, dtype=torch.float32
        )
        self.width: int = self.transformer.config.hidden_size
        self.shapes = nn.Parameter(torch.zeros(SHAPES, self.width))

    def embed(self, ids: Tensor, shapes: Tensor) -> Tensor:
        pieces = self.transformer.get_input_embeddings()(ids)
        return pieces + nn.functional.embedding(shapes, self.shapes)

    def forward(self, pieces: PieceBatch, words: int) -> Tensor:
        """Returns (batch, words + 2, width): [CLS], a sentence's words, [SEP], then zeros."""
        states = self.transformer(
            inputs_embeds=self.embed(pieces.ids, pieces.shapes),
            attention_mask=(pieces.words >= 0)[:, None, None, :],
        ).last_hidden_state
        positions = torch.arange(words + 2, device=states.device)
        owned = (pieces.words[:, None, :] == positions[:, None]).to(states.dtype)
        return (owned @ states) / owned.sum(-1, keepdim=True).clamp(min=1)
