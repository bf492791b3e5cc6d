"""What both ready models must get right. `pytest -s` prints their counts of field cases."""

import json
from collections import Counter

import pytest

import cmvfuse
from cmvfuse.formats import layout

PRODUCTS = (
    "shoes boots gloves curtains towels pliers headphones tyres pillows blinds "
    "jeans sandals goggles knives candles sheets speakers earrings batteries crayons"
)
NOUNS = PRODUCTS.split()
FIELD_CASES_RIGHT = {"ready": 0.85, "small": 0.75}


@pytest.fixture(scope="module", params=list(layout.READY_MODELS))
def named(request):
    return request.param, cmvfuse.load(request.param)


@pytest.fixture
def model(named):
    return named[1]


def verdicts(prediction):
    return [(aspect.term, aspect.polarity) for aspect in prediction.aspects]


def test_any_product_can_be_an_aspect(model):
    found = model.predict([f"These {noun} are awful." for noun in NOUNS])
    assert list(map(verdicts, found)) == [[(noun, "negative")] for noun in NOUNS]
    assert all(0.5 < text.aspects[0].probability <= 1 for text in found)


def test_a_verdict_reaches_back_over_a_sentences_end(model):
    (review,) = model.predict("Battery life? Awful.")
    assert verdicts(review) == [("Battery life", "negative")]
    assert [(opinion.term, opinion.aspect) for opinion in review.opinions] == [("Awful", 0)]


def test_a_complaint_needs_no_named_aspect(model):
    (review,) = model.predict("A good every day watch. UPDATE: It quit working after two months.")
    assert [aspect.term for aspect in review.aspects] == ["watch"]
    assert any("quit" in one.term and one.polarity == "negative" for one in review.opinions)
    (broke,) = model.predict("Broke after a week.")
    assert not broke.aspects
    assert [(one.polarity, one.aspect) for one in broke.opinions] == [("negative", None)]


def test_a_text_without_an_opinion_yields_nothing(model):
    texts = ["We left at noon.", "It arrived on Tuesday.", "I ordered the kettle for my aunt."]
    assert [(text.aspects, text.opinions) for text in model.predict(texts)] == [([], [])] * 3


def test_pronouns_and_html_are_no_aspects(model):
    texts = ["They are lovely and it is cheap.", "&quot;Great&quot; &amp; sturdy.<br />Love it!"]
    for review in model.predict(texts):
        assert review.opinions and not review.aspects


def test_the_field_cases_are_mostly_wholly_right(named, mirror):
    name, model = named
    lines = (mirror.parent / "field_cases/predictions.jsonl").read_text().splitlines()
    cases = list(map(json.loads, lines))
    spans = [[(aspect["start"], aspect["end"]) for aspect in case["aspects"]] for case in cases]
    answers = model.predict([case["text"] for case in cases], spans)
    wrong = Counter(
        case["kind"]
        for case, answer in zip(cases, answers, strict=True)
        if verdicts(answer) != [(aspect["term"], aspect["polarity"]) for aspect in case["aspects"]]
    )
    print(f"{name}: {len(cases) - wrong.total()} of {len(cases)} right; wrong: {dict(wrong)}")
    assert 1 - wrong.total() / len(cases) >= FIELD_CASES_RIGHT[name]
