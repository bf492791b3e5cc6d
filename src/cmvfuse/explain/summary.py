"""What people praise and complain about: aspects by count and polarity, with their sentences."""

import heapq
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cmvfuse.explain.reviews import Review, Sentence
from cmvfuse.formats.records import POLARITIES, Polarity
from cmvfuse.formats.results import AspectPrediction

MAX_TOPICS = 100
"""Listed for each polarity."""
MAX_QUOTES = 50
"""Sentences under each of them."""


@dataclass(frozen=True, slots=True)
class Quote:
    review_id: str
    sentence: Sentence
    aspects: list[AspectPrediction]
    """Its mentions of the topic."""


@dataclass(frozen=True, slots=True)
class Topic:
    """All the mentions of one term, and the first sentences in which it has a list's polarity."""

    term: str
    counts: Counter[Polarity]
    quotes: list[Quote] = field(default_factory=list)


@dataclass
class Summary:
    texts: int = 0
    bare_texts: int = 0
    """Those with no aspect."""
    languages: Counter[str] = field(default_factory=Counter)
    """Those with no verdict, by their language."""
    sentences: int = 0
    drawn: int = 0
    mentions: Counter[Polarity] = field(default_factory=Counter)
    terms: Counter[Polarity] = field(default_factory=Counter)
    """How many distinct terms have each polarity, listed or not."""
    topics: dict[Polarity, dict[str, Topic]] = field(default_factory=dict)
    """By term, the most mentioned first."""


def summarise(reviews: Iterable[Review]) -> Summary:
    """Go over the reviews twice, to count and then to quote, so that only what is shown is kept."""
    summary = Summary()
    counts: dict[str, Counter[Polarity]] = defaultdict(Counter)
    for review in reviews:
        summary.texts += 1
        if review.language:
            summary.languages[review.language] += 1
        else:
            summary.bare_texts += not any(sentence.aspects for sentence in review.sentences)
        for sentence in review.sentences:
            summary.sentences += 1
            summary.drawn += sentence.number is not None
            for term, polarity, aspects in _mentions(sentence):
                counts[term][polarity] += len(aspects)
                summary.mentions[polarity] += len(aspects)

    for polarity in POLARITIES:
        ranks = [(-tally[polarity], term) for term, tally in counts.items() if tally[polarity]]
        summary.terms[polarity] = len(ranks)
        summary.topics[polarity] = {
            term: Topic(term, counts[term]) for _, term in heapq.nsmallest(MAX_TOPICS, ranks)
        }

    for review in reviews:
        for sentence in review.sentences:
            for term, polarity, aspects in _mentions(sentence):
                topic = summary.topics[polarity].get(term)
                if topic and len(topic.quotes) < MAX_QUOTES:
                    topic.quotes.append(Quote(review.id, sentence, aspects))
    return summary


def _mentions(sentence: Sentence) -> Iterator[tuple[str, Polarity, list[AspectPrediction]]]:
    """Terms that differ only in case, spacing or Unicode form are one."""
    alike = defaultdict(list)
    for aspect in sentence.aspects:
        assert aspect.polarity, "a text without a verdict has no aspects in its sentence"
        term = " ".join(unicodedata.normalize("NFKC", aspect.term).lower().split())
        alike[term, aspect.polarity].append(aspect)
    return ((term, polarity, aspects) for (term, polarity), aspects in alike.items())
