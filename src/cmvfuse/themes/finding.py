"""Themes that nobody listed: the common topics that a file is about, and subjects of its own."""

from collections import Counter
from collections.abc import Sequence

from cmvfuse.themes.choosing import Chooser
from cmvfuse.themes.embedding import Embedder
from cmvfuse.themes.lists import OTHER
from cmvfuse.themes.mentions import Mention
from cmvfuse.themes.topics import OVERALL, Likeness, Topic, common_topics, under_themes

MOST_THEMES = 20

_SMALLEST_SHARE = 0.01
"""Of a file's mentions. A rarer topic joins one that it lies within, or else is "other"."""
_MOST_TERMS = 600
_KNOWN = 0.7
"""The cosine with a common topic's phrase at which a term needs no topic of its own."""
_SAME_SUBJECT = 0.62


def found_topics(sample: Sequence[Mention], embed: Embedder) -> list[Topic]:
    topics = [*common_topics(), *_own_topics(sample, embed)]
    each_alone = under_themes(topics, {topic.key: topic.key for topic in topics})
    counts = Counter(Chooser(each_alone, sample, embed).choose(sample))
    del counts[OTHER]
    kept = [
        key
        for key, count in counts.most_common(MOST_THEMES)
        if count >= _SMALLEST_SHARE * len(sample)
    ]
    # A rare complaint is better shown as "other" than hidden among verdicts on the whole.
    themes = {key: key for key in kept if key != OVERALL}
    return [*under_themes(topics[:1], {OVERALL: OVERALL}), *under_themes(topics[1:], themes)]


def _own_topics(sample: Sequence[Mention], embed: Embedder) -> list[Topic]:
    """Group the terms that no topic knows, each around the most frequent, which names the group."""
    counts = Counter(mention.thing for mention in sample if mention.thing)
    heads = {mention.thing: mention.head for mention in sample}
    terms = [term for term, _ in counts.most_common(_MOST_TERMS)]
    likeness = Likeness(common_topics())
    is_new = [
        likeness.nearest(embed(words)).max(axis=1) < _KNOWN
        for words in (terms, [heads[term] for term in terms])
    ]
    terms = [term for term, *new in zip(terms, *is_new, strict=True) if all(new)]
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
    fewest = max(2, _SMALLEST_SHARE * len(sample) / 2)
    return [
        Topic(terms[leader], vectors[members])
        for leader, members in groups.items()
        if terms[leader] not in names and sum(counts[terms[each]] for each in members) >= fewest
    ]
