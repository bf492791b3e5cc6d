"""Which aspects each found opinion judges, from the scores of their pairs of words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cmvfuse.model.data.batch import OUTSIDE
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.windows import Windows
from cmvfuse.model.prediction.spans import Spans, mean_over_spans, read_spans

_LEAST_LOG_ODDS = 0.5
_TAGGING_BONUS = 1.0
"""Links weed out wrong spans but cannot find missed ones, so spans are proposed generously."""


def generous_tags(logits: Tensor) -> Tensor:
    best, tags = logits[..., OUTSIDE + 1 :].max(dim=-1)
    return torch.where(best + _TAGGING_BONUS > logits[..., OUTSIDE], tags + OUTSIDE + 1, OUTSIDE)


def opinion_words(core: Tensor, tag_logits: Tensor) -> Tensor:
    return core & (generous_tags(tag_logits) != OUTSIDE)


class Link(NamedTuple):
    word_start: int
    word_end: int
    aspect: int | None
    """A place among the aspects that were offered, or None if the text names none."""
    logits: np.ndarray
    """The link's log odds, and then its polarities' logits."""


class FoundOpinions:
    """Gathers each batch's opinion words, whose aspects may be tagged in a later batch."""

    def __init__(self, corpus: Corpus, *, unnamed: bool) -> None:
        self._sentence_offsets, self._unnamed = corpus.sentence_offsets, unnamed
        self._tags = np.zeros(corpus.word_count, np.int64)
        self._scores: dict[int, tuple[int, np.ndarray, np.ndarray]] = {}
        """For each opinion word, its window's start, and its links to those words and to none."""

    def add(self, windows: Windows, core: Tensor, tag_logits: Tensor, link_logits: Tensor) -> None:
        """`link_logits` are those of the `opinion_words` alone."""
        tags, chosen = generous_tags(tag_logits), opinion_words(core, tag_logits)
        rows, places = chosen.nonzero().cpu().numpy().T
        starts, ends = windows.starts[rows], windows.ends[rows]
        self._tags[starts + places] = tags[chosen].cpu().numpy()
        links = link_logits[:, :, 0].cpu().numpy()
        for start, end, place, scores in zip(starts, ends, places, links, strict=True):
            self._scores[int(start + place)] = start, scores[: end - start], scores[-1]

    def link(self, aspects: Spans) -> Iterator[Link]:
        """Two spans score the mean of their pairs of words, and are linked if that is likely."""
        for start, end in np.transpose(read_spans(self._tags, self._sentence_offsets)).tolist():
            origin, first, _ = self._scores[start]
            words = [self._scores[word] for word in range(start, end)]
            words = [word for word in words if word[0] == origin and len(word[1]) == len(first)]
            lowest, highest = np.searchsorted(aspects.starts, [origin, origin + len(first)])
            near = Spans(
                aspects.starts[lowest:highest] - origin,
                np.minimum(aspects.ends[lowest:highest] - origin, len(first)),
            )
            scores = mean_over_spans(np.mean([named for _, named, _ in words], axis=0), near)
            alone = np.mean([unnamed for _, _, unnamed in words], axis=0)
            apart = (near.ends <= start - origin) | (near.starts >= end - origin)
            linked = np.flatnonzero(apart & (scores[:, 0] > _LEAST_LOG_ODDS)).tolist()
            for place in linked:
                yield Link(start, end, int(lowest) + place, scores[place])
            if self._unnamed and not linked and alone[0] > 0:
                yield Link(start, end, None, alone)
