"""Themes that nobody listed: the common topics that a file is about, and subjects of its own."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import compress

from cmvfuse.themes.choosing import Chooser
from cmvfuse.themes.embedding import Embedder
from cmvfuse.themes.lists import OTHER
from cmvfuse.themes.mentions import Mention
from cmvfuse.themes.topics import OVERALL, Likeness, Topic, common_topics

MOST_THEMES = 20

_SMALLEST_SHARE = 0.004
"""Of a file's mentions. A topic of the file's own needs twice as many."""
_LEAST_CLEAR_SHARE = 0.4
"""Of a small topic's mentions. One that mostly gathers far-fetched ones is no theme of the file."""
_MOST_TERMS = 600
_KNOWN = 0.7
"""The cosine with a topic's phrase at which words clearly belong to it."""
_SAME_SUBJECT = 0.62


def found_topics(sample: Sequence[Mention], embed: Embedder) -> list[Topic]:
    topics = [*common_topics(), *_own_topics(sample, embed)]
    every = _each_alone(topics, {topic.key for topic in topics})
    chosen = Chooser(every, sample, embed).choose(sample)
    counts, clear = Counter(chosen), _clear_counts(sample, chosen, topics, embed)
    fewest = _SMALLEST_SHARE * len(sample)
    kept = [
        key
        for key, count in counts.most_common()
        if key != OVERALL and clear[key] >= max(fewest, min(_LEAST_CLEAR_SHARE * count, 3 * fewest))
    ]
    return _each_alone(topics, {OVERALL, *kept[: MOST_THEMES - 1]})


def _each_alone(topics: Sequence[Topic], keys: Container[str]) -> list[Topic]:
    """Make each of these keys a theme. The other topics stay, as "other"."""
    return [
        replace(topic, theme=topic.key, is_listed=True) if topic.key in keys else topic
        for topic in topics
    ]


def _clear_counts(
    sample: Sequence[Mention], chosen: Sequence[str], topics: Sequence[Topic], embed: Embedder
) -> Counter[str]:
    """How many of each topic's mentions have words that clearly belong to it."""
    phrases = {topic.key: topic.vectors for topic in topics}
    return Counter(
        key
        for mention, key in zip(sample, chosen, strict=True)
        if key != OTHER
        and (embed([mention.thing, mention.head, *mention.opinions]) @ phrases[key].T).max()
        >= _KNOWN
    )


def _own_topics(sample: Sequence[Mention], embed: Embedder) -> list[Topic]:
    """Group the terms that no topic knows, each around the most frequent, which names the group."""
    counts = Counter(mention.thing for mention in sample if mention.thing)
    heads = {mention.thing: mention.head for mention in sample}
    terms = [term for term, _ in counts.most_common(_MOST_TERMS)]
    likeness = Likeness(common_topics())
    as_terms = likeness.nearest(embed(terms)).max(axis=1)
    as_heads = likeness.nearest(embed([heads[term] for term in terms])).max(axis=1)
    terms = list(compress(terms, (as_terms < _KNOWN) & (as_heads < _KNOWN)))
    vectors = embed(terms)

    groups: dict[int, list[int]] = {}
    for index, vector in enumerate(vectors):
        leaders = list(groups)
        cosines = vectors[leaders] @ vector
        if cosines.max(initial=0) >= _SAME_SUBJECT:
            groups[leaders[cosines.argmax()]].append(index)
        else:
            groups[index] = [index]
    names = {OTHER, *(topic.key for topic in common_topics())}
    fewest = max(2, 2 * _SMALLEST_SHARE * len(sample))
    return [
        Topic(terms[leader], vectors[members])
        for leader, members in groups.items()
        if terms[leader] not in names and sum(counts[terms[each]] for each in members) >= fewest
    ]
