"""The graph convolution that the views share, and the two views whose edges are learned."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cmvfuse.formats import roles
from cmvfuse.model.network.dropout import Dropout


def identity_like(adjacency: Tensor) -> Tensor:
    return torch.eye(adjacency.shape[-1], dtype=torch.bool, device=adjacency.device)


class Gcn(nn.Module):
    """A stack of graph convolutions over one view (Eq 5).

    h'_i = ReLU(W (h_i + sum_j A_ij h_j) / (1 + sum_j A_ij))

    With `residual`, which the paper lacks, each layer adds its input to that.
    """

    def __init__(self, *, width: int, layers: int, residual: bool) -> None:
        super().__init__()
        self.linears = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.dropout = Dropout()
        self.residual = residual
        if not residual:  # The default scale fades to nothing over eight layers.
            for weight in self.linears.parameters():
                nn.init.kaiming_uniform_(weight, nonlinearity="relu")

    def forward(self, states: Tensor, adjacency: Tensor) -> Tensor:
        """Mix each word with its neighbours.

        Args:
            states: (batch, words, width).
            adjacency: (batch, words, words) or (batch, layers, words, words), zero on padding.
        """
        if adjacency.ndim == 3:
            adjacency = adjacency[:, None]
        edges = adjacency.float() + identity_like(adjacency)
        shares: Sequence[Tensor] = (edges / edges.sum(dim=-1, keepdim=True)).unbind(dim=1)
        for layer, linear in enumerate(self.linears):
            heard = self.dropout(states) if layer else states
            mixed = linear(shares[layer % len(shares)] @ heard).relu()
            states = states + mixed if self.residual else mixed
        return states


class RoleWeights(nn.Module):
    """Turns Eq 1's role ids into a positive weight per role and direction, starting at 1."""

    def __init__(self) -> None:
        super().__init__()
        self.log_weights = nn.Parameter(torch.zeros(2, len(roles.ROLES)))

    def forward(self, role_ids: Tensor) -> Tensor:
        """(batch, words, words) to the same shape. Messages pass both ways along an edge."""
        cells = role_ids.flatten().long()
        along, against = self.log_weights.exp().index_select(1, cells).unflatten(1, role_ids.shape)
        return along * (role_ids != roles.NONE) + (against * (role_ids > roles.SELF)).mT


class SemanticAttention(nn.Module):
    """Scaled dot-product attention between words, averaged over heads (Eq 4)."""

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # A bias would cancel in the softmax.
        self.heads = heads

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return attention_weights(self.query(states), self.key(states), mask, self.heads)


def attention_weights(queries: Tensor, keys: Tensor, mask: Tensor, heads: int) -> Tensor:
    """Returns: (batch, words, words). A real word's row sums to 1; padding is zero."""
    queries, keys = split_heads(queries, heads), split_heads(keys, heads)
    scores = (queries @ keys.mT).float() * queries.shape[-1] ** -0.5
    weights = scores.masked_fill(~mask[:, None, None, :], -torch.inf).softmax(dim=-1)
    return weights.mean(dim=1) * mask[..., None]


def split_heads(states: Tensor, heads: int) -> Tensor:
    return states.unflatten(-1, (heads, -1)).transpose(1, 2)


def semantic_adjacency(attention: Tensor, *, top_k: int) -> Tensor:
    """Keep each row's `top_k` strongest links (all of them at 0), then set the diagonal to 1."""
    if 0 < top_k < attention.shape[-1]:
        attention = attention * (attention >= attention.topk(top_k).values[..., -1:])
    return attention.masked_fill(identity_like(attention), 1)
