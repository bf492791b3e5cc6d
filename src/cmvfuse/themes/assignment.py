"""Giving each aspect and opinion of a stream of predictions its theme."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain, islice

from cmvfuse.formats.results import Prediction
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.themes.choosing import Chooser
from cmvfuse.themes.embedding import Embedder
from cmvfuse.themes.finding import found_topics
from cmvfuse.themes.lists import OTHER, Theme
from cmvfuse.themes.matching import listed_topics
from cmvfuse.themes.mentions import Mention, mentions_of, wholes_among
from cmvfuse.themes.topics import common_topics

_SAMPLE = 4000
"""Mentions, spread evenly over the file, from which its themes are learned."""
_TEXTS_AT_ONCE = 500
_MENTIONS_AT_ONCE = 2000


class Themes:
    """The themes of one file: the user's list, or else, if that is empty, those found in it.

    Args:
        predictions: a list or a `Spool`, since they are read more than once.
    """

    def __init__(self, predictions: Sequence[Prediction] | Spool, wanted: Sequence[Theme]) -> None:
        step = 1 + sum(len(mentions_of(each)) for each in predictions) // _SAMPLE
        sample = list(islice(chain.from_iterable(map(mentions_of, predictions)), 0, None, step))
        embed, wholes = Embedder(), wholes_among(sample)
        topics = listed_topics(wanted, wholes, embed) if wanted else []
        # "This colour" is never the whole, nor is "this coffee" if the list has "drinks".
        parts = [each for each in topics if each.is_listed and each.theme != topics[0].theme]
        parts += [each for each in common_topics() if each.judges]
        self._wholes = {
            whole for whole in wholes if not any(part.has(embed([whole])) for part in parts)
        }
        sample = [mention.of_the_product(self._wholes) for mention in sample]
        topics = topics or found_topics(sample, embed)
        self._chooser = Chooser(topics, sample, embed)
        self._examples = {words.lower(): theme.name for theme in wanted for words in theme.examples}
        names = [theme.name for theme in wanted] or [topic.theme for topic in topics]
        self.names = [name for name in dict.fromkeys(names) if name != OTHER]
        """As listed, or those that were found. "other" is not among them."""

    def assign(self, predictions: Iterable[Prediction]) -> Iterator[Prediction]:
        """The same predictions, with themes. An opinion has the theme of its aspect, if any."""
        for chunk in batched(predictions, _TEXTS_AT_ONCE, strict=False):
            mentions = chain.from_iterable(map(mentions_of, chunk))
            parts = batched(mentions, _MENTIONS_AT_ONCE, strict=False)
            names = chain.from_iterable(map(self._choose, parts))
            for prediction in chunk:
                yield prediction if prediction.other_language else _themed(prediction, names)

    def _choose(self, mentions: Sequence[Mention]) -> Iterator[str]:
        """One of the user's example words settles the matter."""
        choices = self._chooser.choose([each.of_the_product(self._wholes) for each in mentions])
        for mention, chosen in zip(mentions, choices, strict=True):
            settled = map(self._examples.get, (mention.thing, *mention.opinions))
            yield next(filter(None, settled), chosen)


def with_themes(predictions: Iterable[Prediction], wanted: Sequence[Theme]) -> Iterator[Prediction]:
    """The predictions wait on disk until the last one has come, since themes depend on them all."""
    spool = Spool(predictions)
    return Themes(spool, wanted).assign(spool)


def _themed(prediction: Prediction, names: Iterator[str]) -> Prediction:
    aspects = [replace(aspect, theme=next(names)) for aspect in prediction.aspects]
    opinions = [
        replace(each, theme=next(names) if each.aspect is None else aspects[each.aspect].theme)
        for each in prediction.opinions
    ]
    return replace(prediction, aspects=aspects, opinions=opinions)
