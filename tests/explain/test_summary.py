from cmvfuse.explain import summary
from cmvfuse.explain.reviews import Review, Sentence
from cmvfuse.formats.results import AspectPrediction


def review(id, *mentions):
    aspects = [AspectPrediction(term, 0, 1, polarity, {}) for term, polarity in mentions]
    return Review(id, [Sentence("text", 0, aspects)])


REVIEWS = [
    review("a", ("soup", "positive"), ("Wine  list", "negative")),
    review("b", ("wine list", "positive"), ("WINE LIST", "positive")),
    review("c"),
    review("d", ("wine\u00a0list", "positive"), ("bread", "positive")),
]


def listed(found, polarity):
    return [
        (term, topic.counts[polarity], topic.counts.total(), [q.review_id for q in topic.quotes])
        for term, topic in found.topics[polarity].items()
    ]


def test_terms_are_merged_ranked_and_quoted():
    found = summary.summarise(REVIEWS)
    assert listed(found, "positive") == [
        ("wine list", 3, 4, ["b", "d"]),
        ("bread", 1, 1, ["d"]),
        ("soup", 1, 1, ["a"]),
    ]
    assert listed(found, "negative") == [("wine list", 1, 4, ["a"])]
    assert listed(found, "neutral") == []
    assert (found.texts, found.bare_texts) == (4, 1)


def test_limits_leave_the_counts_whole(monkeypatch):
    monkeypatch.setattr(summary, "MAX_TOPICS", 1)
    monkeypatch.setattr(summary, "MAX_QUOTES", 1)
    found = summary.summarise(REVIEWS)
    assert listed(found, "positive") == [("wine list", 3, 4, ["b"])]
    assert (found.terms["positive"], found.mentions["positive"]) == (3, 5)
