"""A vector for each word, from a BERT or a RoBERTa."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.nn.hardware import fp32_on_cpu
from cmvfuse.nn.pretrained import load_transformer
from cmvfuse.pipeline.biaffine.pieces import SHAPES, send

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

    def forward(self, sentences: Sequence[np.ndarray]) -> Tensor:
        """Encode `WordSplitter`'s sentences: (all their words, with each [CLS] and [SEP], width).

        The sentences lie end to end, so that no time goes on padding. Attention never sees another
        sentence, and neighbours of equal length share one call of it.
        """
        bert, device = self.transformer, self.shapes.device
        lengths = [len(pieces) for pieces in sentences]
        total = sum(lengths)
        filler = -total % _LENGTH_STEP
        columns = np.column_stack([np.vstack(sentences), np.hstack(list(map(np.arange, lengths)))])
        ids, shapes, _, places = send(np.pad(columns, ((0, filler), (0, 0))), device).T
        runs = [(len(list(run)), size) for size, run in itertools.groupby(lengths + [1] * filler)]

        pieces = bert.get_input_embeddings()(ids)
        states = bert.embeddings(
            inputs_embeds=(pieces + functional.embedding(shapes, self.shapes)).to(pieces)[None],
            position_ids=places[None] + getattr(bert.embeddings, "padding_idx", -1) + 1,
            token_type_ids=torch.zeros_like(ids)[None],
        )[0]
        for layer in bert.encoder.layer:
            attention = layer.attention.self
            projected = [part(states) for part in (attention.query, attention.key, attention.value)]
            with fp32_on_cpu(states):
                mixed = _attend(projected, runs, attention.num_attention_heads)
            states = layer.attention.output(mixed.to(states.dtype), states)
            states = layer.output(layer.intermediate(states), states)

        first_pieces = send(np.flatnonzero(np.diff(columns[:, 2], prepend=-1)), device)
        every_piece = torch.arange(total, device=device)
        means = functional.embedding_bag(every_piece, states.float(), first_pieces, mode="mean")
        return means.to(states.dtype)


def by_sentence(states: Tensor, lengths: Tensor) -> Tensor:
    """`ParserEncoder`'s states for sentences of `lengths` words, as (batch, words + 2, width).

    A short sentence's [SEP] is repeated as padding.
    """
    ends = (lengths + 2).cumsum(0)[:, None]
    places = ends - (lengths[:, None] + 2) + torch.arange(int(lengths.max()) + 2)
    return functional.embedding(places.minimum(ends - 1).to(states.device), states)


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
