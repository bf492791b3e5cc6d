"""Dependency trees from word vectors."""

import torch
from supar.structs import DependencyCRF
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.scorer import PairScorer


class ArcScorer(PairScorer):
    """Pairs are (dependent, head). Position 0 is the root."""

    def allowed(self, left: Tensor, right: Tensor) -> Tensor:
        return (left > 0) & (left != right)

    def decode(self, positions: Tensor, lengths: list[int]) -> list[Row]:
        counts = torch.tensor(lengths)
        heads = best_heads(self(positions, counts.to(positions.device)).cpu(), counts)
        sentences, words = _is_word(heads, counts).nonzero().T
        pairs = torch.stack([sentences, words, heads[sentences, words]])
        relations = iter(self.best_labels(positions, pairs))
        return [
            {"heads": row[1 : length + 1], "relations": [next(relations) for _ in range(length)]}
            for row, length in zip(heads.tolist(), lengths, strict=True)
        ]


def best_heads(scores: Tensor, lengths: Tensor) -> Tensor:
    """Each word's best head where those form a tree, else Eisner's best projective tree.

    `scores` is (batch, dependent, head). The result is 0 for the root itself and for padding.
    """
    heads = scores.argmax(-1)
    is_word = _is_word(heads, lengths)
    heads *= is_word
    ancestors = heads
    for _ in range(heads.shape[1].bit_length()):  # Each round doubles the distance climbed.
        ancestors = ancestors.gather(1, ancestors)
    no_tree = ancestors.any(-1) | (((heads == 0) & is_word).sum(-1) != 1)
    if no_tree.any():
        size = int(lengths[no_tree].max()) + 1
        with torch.enable_grad():  # SuPar reads the best tree off a gradient.
            trees = DependencyCRF(scores[no_tree, :size, :size], lengths[no_tree]).argmax
        heads[no_tree, :size] = trees
    return heads


def _is_word(heads: Tensor, lengths: Tensor) -> Tensor:
    index = torch.arange(heads.shape[1])
    return (index > 0) & (index <= lengths[:, None])
