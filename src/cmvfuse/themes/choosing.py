"""Weighing a mention's thing, opinions and clause, to choose its theme."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from cmvfuse.themes.embedding import Embedder
from cmvfuse.themes.lists import OTHER
from cmvfuse.themes.mentions import Mention
from cmvfuse.themes.topics import Likeness, Topic

# Weights, beside the thing's own of 1. Each pair is for a named thing and for an unnamed one.
_OPINION = np.array([0.9, 0.3])
_CLAUSE = np.array([0.65, 0.95])
_OUTWEIGHING = 1.05
"""Added to the opinion's weight, for a topic that judges anything."""
_HEAD = 0.25
"""The share of the thing's weight that its head word has."""
_OF_THE_WHOLE = 0.04
"""What a topic that judges the whole loses against "overall", when the whole is named."""
_LISTED = 0.04
_COMMONNESS = 0.04
"""The weight of the logarithm of a topic's share of the file."""
_RAREST = 0.002
_SHARPNESS = 20
"""From scores to the logarithms of chances."""
_CLEAR_LEAD = 0.2
"""With this lead over every other theme, a mention's clause is not read. Clauses cost the most."""
_FAINT = np.array([0.4, 0.3])
"""A mention with nothing as like its theme as this is "other"."""
_LIKE_THE_WHOLE = 0.55
"""A thing that is less like "overall" is a part that the themes lack, unless it is a name."""


class Chooser:
    """Chooses among topics, of which "overall" is the first.

    Args:
        sample: mentions of the file. A topic that is common in them wins a close call, so that
            "bright" speaks of a screen among laptops and not among hotels.
    """

    def __init__(self, topics: Sequence[Topic], sample: Sequence[Mention], embed: Embedder) -> None:
        self._likeness, self._embed = Likeness(topics), embed
        self._themes = list(dict.fromkeys(topic.theme for topic in topics))
        self._belongs = np.array([[t.theme == theme for theme in self._themes] for t in topics])
        self._judges_whole = np.array([topic.judges is not None for topic in topics])
        self._judges_anything = np.array([topic.judges == "anything" for topic in topics])
        self._is_overall = self._belongs[:, 0]
        self._is_listed = np.array([topic.is_listed for topic in topics])
        self._leaning = favour = _LISTED * self._is_listed
        if sample:
            scores, _ = self._weigh(sample)
            for _ in range(2):
                shares = self._chances(scores).mean(axis=0)
                self._leaning = favour + _COMMONNESS * np.log(shares + _RAREST)

    def choose(self, mentions: Sequence[Mention]) -> list[str]:
        scores, fits = self._weigh(mentions)
        best = (self._chances(scores) @ self._belongs).argmax(axis=1)
        found = (fits & self._belongs.T[best]).any(axis=1)
        return [self._themes[at] if fit else OTHER for at, fit in zip(best, found, strict=True)]

    def _weigh(self, mentions: Sequence[Mention]) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's score, and whether it is like enough: (mentions, topics) each."""
        unnamed: np.ndarray = np.array([not each.thing for each in mentions], int)[:, None]
        named: np.ndarray = 1 - unnamed
        thing = self._like([(each.thing,) if each.thing else () for each in mentions])
        head = self._like([(each.head,) if each.thing else () for each in mentions])
        thing += _HEAD * (head - thing)
        opinion = self._like([mention.opinions for mention in mentions])

        # The steps are typed because mypy takes minutes over nested numpy overloads.
        of_whole: np.ndarray = (thing[:, :1] - _OF_THE_WHOLE) * self._judges_whole
        scores: np.ndarray = np.maximum(thing, of_whole)
        # "Great" says nothing of what a named thing is, so only what is more telling counts.
        telling: np.ndarray = (opinion - named * opinion[:, :1]).clip(min=0)
        scores += (_OPINION[unnamed] + _OUTWEIGHING * named * self._judges_anything) * telling

        unclear = self._lead(scores) < _CLEAR_LEAD
        clause = np.zeros_like(thing)
        clause[unclear] = self._like([(each.clause,) for each in compress(mentions, unclear)])
        scores += _CLAUSE[unnamed] * clause

        faint: np.ndarray = _FAINT[unnamed]
        fits: np.ndarray = (thing >= faint) | (clause >= faint) | (opinion >= faint) & (telling > 0)
        is_part = [bool(mention.thing) and not mention.is_name for mention in mentions]
        fits[np.ix_(is_part, self._is_overall)] = False
        return scores, fits | (self._is_listed & (thing >= _LIKE_THE_WHOLE))

    def _like(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        """The mean likeness of each group of phrases to each topic, or 0 for an empty group."""
        phrases = list(dict.fromkeys(phrase for group in groups for phrase in group))
        rows = dict(zip(phrases, self._likeness(self._embed(phrases)), strict=True))
        means = np.zeros((len(groups), len(self._belongs)), np.float32)
        for place, group in enumerate(groups):
            for phrase in group:
                means[place] += rows[phrase] / len(group)
        return means

    def _lead(self, scores: np.ndarray) -> np.ndarray:
        rivals = ~self._belongs.T[self._belongs.argmax(axis=1)[scores.argmax(axis=1)]]
        return scores.max(axis=1) - (scores * rivals).max(axis=1)

    def _chances(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(_SHARPNESS * (scores + self._leaning))
        return odds / odds.sum(axis=1, keepdims=True)
