"""The heads that find opinion words, and link each to what it judges."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from cmvfuse.model.network.types import PAIR_WIDTH
from cmvfuse.nn.hardware import fp32_on_cpu

_FEW_PAIRS_ARE_LINKS = -2.0

Choose = Callable[[Tensor], Tensor]
"""From the tags' logits to (batch, words), True on the opinion words whose links are wanted."""


class OpinionHead(nn.Module):
    def __init__(self, *, width: int, classes: int) -> None:
        super().__init__()
        self.tagger = nn.Linear(width, 3)
        self.roles = nn.Linear(width, 4 * PAIR_WIDTH)
        self.link = nn.Linear(PAIR_WIDTH, 1 + classes)
        self.alone = nn.Linear(width, 1 + classes)
        nn.init.constant_(self.link.bias[:1], _FEW_PAIRS_ARE_LINKS)

    def forward(
        self, states: Tensor, pairs: Tensor, verdicts: Tensor, choose: Choose | None = None
    ) -> tuple[Tensor, Tensor]:
        """Tag the words, and score each as the opinion on each other word.

        Args:
            states: (batch, words, width).
            pairs: (batch, words, words, PAIR_WIDTH), what joins two words.
            verdicts: (batch, words, polarities), each word's logits as an aspect. Its links start
                from them, and so learn from data that marks no opinions too.
            choose: score only these words. Each is then a batch's row, with one column.

        Returns:
            (batch, words, tags), and (batch, words + 1, words, 1 + polarities): the log odds of a
            link from an aspect's word to an opinion's, and its polarity's logits. The last row is
            for an aspect that the text does not name.
        """
        aspect, opinion, query, key = self.roles(states).float().chunk(4, dim=-1)
        tags, alone = self.tagger(states).float(), self.alone(states).float()
        if choose:
            rows, places = choose(tags).nonzero().T
            aspect, query, verdicts = aspect[rows], query[rows], verdicts[rows]
            opinion, key, alone = (part[rows, places, None] for part in (opinion, key, alone))
            pairs = pairs[rows, :, places].unsqueeze(2)
        with fp32_on_cpu(states):
            both = torch.addcmul(pairs + aspect[:, :, None], query[:, :, None], key[:, None])
            links = self.link((both + opinion[:, None]).relu()).float()
        links = links + nn.functional.pad(verdicts, (1, 0))[:, :, None]
        return tags, torch.cat([links, alone[:, None]], dim=1)
