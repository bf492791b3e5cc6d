"""Giving each aspect and opinion of a stream of predictions its theme."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from cmvfuse.formats.results import Prediction
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.themes.embedding import embed
from cmvfuse.themes.lists import OTHER, Theme

_SAMPLE = 5000
_CHUNK = 1000
_MOST_FOUND = 20
_NEAR_ENOUGH, _SAME_THEME = 0.3, 0.5


class Themes:
    """The themes of one file: the user's list, or else, if that is empty, those found in it.

    Args:
        predictions: a list or a `Spool`, since they are read again to be assigned.
    """

    def __init__(self, predictions: Sequence[Prediction] | Spool, wanted: Sequence[Theme]) -> None:
        sample = islice(predictions, 0, None, 1 + len(predictions) // _SAMPLE)
        themes = wanted or _found(sample)
        self.names = [theme.name for theme in themes if theme.name != OTHER]
        """As listed, or the most mentioned first. "other" is not among them."""
        self._owners = [theme.name for theme in themes for _ in (theme.name, *theme.examples)]
        self._seeds = embed([words for theme in themes for words in (theme.name, *theme.examples)])

    def assign(self, predictions: Iterable[Prediction]) -> Iterator[Prediction]:
        """The same predictions, with themes. An opinion has the theme of its aspect, if any."""
        remaining = iter(predictions)
        while chunk := list(islice(remaining, _CHUNK)):
            phrases = list(dict.fromkeys(phrase for each in chunk for phrase in _phrases(each)))
            theme_of = dict(zip(phrases, map(self._nearest, embed(phrases)), strict=True))
            for prediction in chunk:
                yield _themed(prediction, map(theme_of.__getitem__, _phrases(prediction)))

    def _nearest(self, vector: np.ndarray) -> str:
        likeness = self._seeds @ vector
        return self._owners[likeness.argmax()] if likeness.max(initial=0) > _NEAR_ENOUGH else OTHER


def with_themes(predictions: Iterable[Prediction], wanted: Sequence[Theme]) -> Iterator[Prediction]:
    """The predictions wait on disk until the last one has come, since themes depend on them all."""
    spool = Spool(predictions)
    return Themes(spool, wanted).assign(spool)


def _phrases(prediction: Prediction) -> list[str]:
    if prediction.other_language:
        return []
    unnamed = [opinion.term for opinion in prediction.opinions if opinion.aspect is None]
    return [term.lower() for term in [*(aspect.term for aspect in prediction.aspects), *unnamed]]


def _themed(prediction: Prediction, names: Iterator[str]) -> Prediction:
    aspects = [replace(aspect, theme=next(names, None)) for aspect in prediction.aspects]
    opinions = [
        replace(each, theme=next(names) if each.aspect is None else aspects[each.aspect].theme)
        for each in prediction.opinions
    ]
    return replace(prediction, aspects=aspects, opinions=opinions)


def _found(sample: Iterable[Prediction]) -> list[Theme]:
    counts = Counter(aspect.term.lower() for each in sample for aspect in each.aspects)
    phrases = [phrase for phrase, count in counts.most_common(500) if count > 1]
    vectors = embed(phrases)
    leaders: list[int] = []
    for index, vector in enumerate(vectors):
        if (vectors[leaders] @ vector).max(initial=0) < _SAME_THEME:
            leaders.append(index)
    return [Theme(phrases[index]) for index in leaders[:_MOST_FOUND]]
