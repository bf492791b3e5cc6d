"""A vector for each word, from an encoder of BERT's architecture."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.nn.pretrained import load_transformer
from cmvfuse.pipeline.biaffine.pieces import SHAPES, PieceBatch

_LENGTH_STEP = 32  # The CPU's bf16 kernels are compiled, and kept, for each length.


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


def encode_packed(encoder: ParserEncoder, sentences: Sequence[np.ndarray]) -> Sequence[Tensor]:
    """`ParserEncoder`'s states for each of `WordSplitter`'s sentences: (words + 2, width).

    The sentences lie end to end, so that no time goes on padding. Attention never sees another
    sentence, and neighbours of equal length share one call of it.
    """
    bert, device = encoder.transformer, encoder.shapes.device
    lengths = [len(pieces) for pieces in sentences]
    total = sum(lengths)
    filler = -total % _LENGTH_STEP
    columns = np.column_stack([np.vstack(sentences), np.hstack([np.arange(n) for n in lengths])])
    ids, shapes, words, places = (
        torch.from_numpy(np.pad(columns, ((0, filler), (0, 0)))).to(device).T
    )
    runs = [(len(list(run)), length) for length, run in itertools.groupby(lengths + [1] * filler)]

    states = bert.embeddings(
        inputs_embeds=encoder.embed(ids, shapes)[None],
        position_ids=places[None],
        token_type_ids=torch.zeros_like(ids)[None],
    )[0]
    for layer in bert.encoder.layer:
        attention = layer.attention.self
        projected = [part(states) for part in (attention.query, attention.key, attention.value)]
        mixed = _attend(projected, runs, attention.num_attention_heads)
        states = layer.attention.output(mixed.to(states.dtype), states)
        states = layer.output(layer.intermediate(states), states)

    first_pieces = words[:total].diff(prepend=words.new_tensor([-1])).nonzero()[:, 0]
    every_piece = torch.arange(total, device=device)
    means = functional.embedding_bag(every_piece, states.float(), first_pieces, mode="mean")
    return means.to(states.dtype).split([int(pieces[-1, 2]) + 1 for pieces in sentences])


def _attend(projected: list[Tensor], runs: list[tuple[int, int]], heads: int) -> Tensor:
    """Attention within runs of (sentences, length). On short sentences fp32 is the faster."""
    sizes = [count * length for count, length in runs]
    parts = zip(*(tensor.float().split(sizes) for tensor in projected), strict=True)
    mixed = []
    for (count, length), part in zip(runs, parts, strict=True):
        query, key, value = (x.view(count, length, heads, -1).transpose(1, 2) for x in part)
        attended = functional.scaled_dot_product_attention(query, key, value)
        mixed.append(attended.transpose(1, 2).reshape(count * length, -1))
    return torch.cat(mixed)
