"""Fusing the views, word by word (Eq 6 to 14)."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from cmvfuse.model.network.graphs import split_heads
from cmvfuse.model.network.types import PAIR_WIDTH
from cmvfuse.nn.hardware import fp32_on_cpu
from cmvfuse.settings.training import Views

_PAPER_VIEWS = ("amr", "dependency", "constituency", "semantic", "knowledge")
"""Those that the equations place. Any other joins after Eq 9, through a gate of its own."""
_KNOWLEDGE_GATE_START = 2.0
"""Eq 12 then keeps 88% of h_inter, which is where the context is."""


@dataclass
class Fused:
    states: Tensor
    """(batch, words, width)."""
    gates: dict[str, Tensor] = field(default_factory=dict)
    """`syntax`, `meaning` and `knowledge`, as G_syn, G_sem and G_kg, where both inputs are on."""


class Attention(nn.Module):
    """Multi-head attention from one sequence to another, past its padding."""

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # A bias would cancel in the softmax.
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)
        self.heads = heads

    def forward(self, states: Tensor, context: Tensor, mask: Tensor) -> Tensor:
        """`mask` is True on what may be heard, or else is added to the scores."""
        projected = self.query(states), self.key(context), self.value(context)
        with fp32_on_cpu(states):
            query, key, value = (split_heads(part.float(), self.heads) for part in projected)
            heard = nn.functional.scaled_dot_product_attention(query, key, value, mask)
        return self.out(heard.transpose(1, 2).flatten(2))


class Refine(nn.Module):
    """LayerNorm(h + MHA(h, c, c)), as in Eq 8, 10 and 13."""

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self.attention = Attention(width=width, heads=heads)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, context: Tensor, mask: Tensor) -> Tensor:
        return self.norm(states + self.attention(states, context, mask))


class CrossModal(nn.Module):
    """h_enhanced: the encoder's vectors attend to h_global at half width, and are added to it."""

    def __init__(self, *, encoder_width: int, width: int, heads: int) -> None:
        super().__init__()
        self.narrow_text = nn.Linear(encoder_width, width // 2)
        self.narrow_graph = nn.Linear(width, width // 2)
        self.attention = Attention(width=width // 2, heads=heads)
        self.widen = nn.Linear(width // 2, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, encoded: Tensor, whole: Tensor, mask: Tensor) -> Tensor:
        heard = self.attention(self.narrow_text(encoded), self.narrow_graph(whole), mask)
        return self.norm(whole + self.widen(heard))


class HierarchicalFusion(nn.Module):
    """The three levels and the cross-modal step.

    A gate with one of its views off passes the other; with both off, the encoder's vectors.
    """

    def __init__(
        self, views: Views, *, encoder_width: int, width: int, heads: int, typed: bool
    ) -> None:
        super().__init__()
        gated = {
            "syntax": views.constituency and views.dependency,
            "meaning": views.semantic and views.amr,
            "knowledge": views.knowledge,
        }
        self.further_views = [view for view, is_on in views if is_on and view not in _PAPER_VIEWS]
        gated |= dict.fromkeys(self.further_views, True)
        self.gates = nn.ModuleDict(
            {name: nn.Linear(2 * width, width) for name, needed in gated.items() if needed}
        )
        if views.knowledge:
            nn.init.constant_(self.gates.get_parameter("knowledge.bias"), _KNOWLEDGE_GATE_START)
        self.local = Refine(width=width, heads=heads)
        self.intermediate = Refine(width=width, heads=heads)
        self.feed_forward = nn.Sequential(
            nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.whole = Refine(width=width, heads=heads)
        self.cross_modal = CrossModal(encoder_width=encoder_width, width=width, heads=heads)
        self.level_logits = nn.Parameter(torch.zeros(3))
        self.path_biases = nn.Linear(PAIR_WIDTH, 3 * heads, bias=False) if typed else None
        self.width = width

    def forward(
        self,
        encoded: Tensor,
        words: Tensor,
        views: dict[str, Tensor],
        mask: Tensor,
        known: Tensor,
        pairs: Tensor | None,
    ) -> Fused:
        """Fuse the views that are on.

        Args:
            encoded: (batch, words, encoder_width).
            words: (batch, words, width), the same at the network's width.
            views: (batch, words, width) for each view.
            mask: (batch, words), True on real words.
            known: (batch, words), True on words that have a knowledge vector.
            pairs: (batch, words, words, PAIR_WIDTH), which bias each level's attention if typed.
        """
        gates, mask = {}, mask[:, None, None]
        local = intermediate = everywhere = mask
        if self.path_biases is not None:
            with fp32_on_cpu(words):
                biases = self.path_biases(pairs).float().permute(0, 3, 1, 2)
            local, intermediate, everywhere = biases.masked_fill(~mask, -torch.inf).chunk(3, dim=1)

        def blend(name: str, first: Tensor | None, second: Tensor | None) -> Tensor:
            if first is None or second is None:
                return next(states for states in (first, second, words) if states is not None)
            gates[name] = gate = self.gates[name](torch.cat([first, second], dim=-1)).sigmoid()
            return second + gate * (first - second)

        syntax = blend("syntax", views.get("constituency"), views.get("dependency"))  # Eq 6, 7
        syntax = self.local(syntax, syntax, local)  # Eq 8
        meaning = blend("meaning", views.get("semantic"), views.get("amr"))  # Eq 9
        for view in self.further_views:
            meaning = blend(view, meaning, views[view])
        meaning = self.intermediate(meaning, syntax, intermediate)  # Eq 10
        inter = self.feed_forward(torch.cat([syntax, meaning, words], dim=-1))  # Eq 11
        informed = blend("knowledge", inter, views.get("knowledge"))  # Eq 12
        informed = torch.where(known[..., None], informed, inter)
        whole = self.whole(informed, inter, everywhere)  # Eq 13
        enhanced = self.cross_modal(encoded, whole, mask)
        weights = self.level_logits.softmax(dim=0)
        return Fused(weights[0] * syntax + weights[1] * inter + weights[2] * enhanced, gates)


class ConcatFusion(nn.Module):
    """The encoder's vectors and the views' side by side. With no view, the plain encoder."""

    def __init__(self, views: Views, *, encoder_width: int, width: int) -> None:
        super().__init__()
        self.width = encoder_width + width * sum(views.model_dump().values())

    def forward(
        self,
        encoded: Tensor,
        words: Tensor,
        views: dict[str, Tensor],
        mask: Tensor,
        known: Tensor,
        pairs: Tensor | None,
    ) -> Fused:
        return Fused(torch.cat([encoded, *views.values()], dim=-1))
