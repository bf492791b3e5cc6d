"""Typed views: vectors for the labels and paths that the parsers give."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from cmvfuse.model.data.paths import PATH_IDS, WORD_TYPES

PAIR_WIDTH = 64
_FARTHEST = 12
"""In words. Any greater distance is like this one."""
_DISTANCES = 2 * _FARTHEST + 1


class WordTypes(nn.Module):
    """The sum of a vector for each label around a word. They start at 0."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.label_vectors = nn.Parameter(torch.zeros(WORD_TYPES, width))

    def forward(self, types: Tensor) -> Tensor:
        return types.float() @ self.label_vectors


class PairTypes(nn.Module):
    """For each two words, a vector for their distance plus one for each label of their paths."""

    def __init__(self, views: Sequence[str]) -> None:
        super().__init__()
        self.firsts = {view: _DISTANCES + place * PATH_IDS for place, view in enumerate(views)}
        rows = 1 + _DISTANCES + len(views) * PATH_IDS  # Row 0 is for nothing.
        self.label_vectors = nn.Parameter(torch.zeros(rows, PAIR_WIDTH))

    def forward(self, paths: Mapping[str, Tensor], word_mask: Tensor) -> Tensor:
        """Returns: (batch, words, words, PAIR_WIDTH)."""
        rows, count = word_mask.shape
        places = torch.arange(count, device=word_mask.device, dtype=torch.int32)
        distances = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST + 1
        ids = [distances[None, :, :, None].expand(rows, -1, -1, -1)]
        ids += [(own.int() + self.firsts[view]) * (own > 0) for view, own in paths.items()]
        bags = torch.cat(ids, dim=-1).flatten(0, 2)
        sums = nn.functional.embedding_bag(bags, self.label_vectors, mode="sum", padding_idx=0)
        return sums.view(rows, count, count, PAIR_WIDTH)
