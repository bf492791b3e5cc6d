import json

import pytest

from cmvfuse.formats.records import Aspect, Opinion, Text
from cmvfuse.pipeline.ingest.splitting import text_key
from rebuild.sentiment import sources
from rebuild.sentiment.variants import as_typed, lone_sentences, without_pronouns
from rebuild.sentiment.written import read_marks, written_reviews


def marked(line):
    return read_marks("1", line, mentions=False)


def links(text):
    assert all(text.text[one.start : one.end] == one.term for one in text.aspects + text.opinions)
    terms = {None: None} | dict(enumerate(aspect.term for aspect in text.aspects))
    return [(terms[opinion.aspect], opinion.term) for opinion in text.opinions]


def test_the_notation_gives_spans_and_links():
    line = r"{- Broke}.\n[2+ Lid] and [1+ cup] are very {1,2+ neat} in a [= bag]"
    assert marked(line) == Text(
        "1",
        "Broke.\nLid and cup are very neat in a bag",
        (Aspect("Lid", 7, 10, "positive"), Aspect("cup", 15, 18, "positive")),
        opinions=(
            Opinion("Broke", 0, 5, "negative"),
            Opinion("very neat", 23, 32, "positive", 1),
            Opinion("very neat", 23, 32, "positive", 0),
        ),
    )
    assert read_marks("1", line, mentions=True).aspects[-1] == Aspect("bag", 38, 41, "neutral")


def test_every_written_review_is_well_formed():
    for text in written_reviews(mentions=False):
        assert not set(text.text) & set("[]{}"), text.id
        assert {one.aspect for one in text.opinions} >= set(range(len(text.aspects))), text.id


def test_no_written_review_is_a_field_case(mirror):
    lines = (mirror.parent / "field_cases/predictions.jsonl").read_text().splitlines()
    cases = {text_key(json.loads(line)["text"]) for line in lines}
    assert cases.isdisjoint(text_key(text.text) for text in written_reviews(mentions=False))


def test_spans_follow_a_text_that_loses_its_tokenisers_spaces():
    text = as_typed(marked("Well , the [1- zip] ( top ) {1- doesn 't close} and I ' ve paid $ 5 ."))
    assert text.text == "Well, the zip (top) doesn't close and I've paid $5."
    assert links(text) == [("zip", "doesn't close")]


def test_an_opinion_on_a_pronoun_becomes_unnamed():
    text = without_pronouns(marked("[1+ They] {1+ fit} but the [2- item] {2- smells}"))
    assert links(text) == [(None, "fit"), ("item", "smells")]


def test_a_sentence_stands_alone_only_with_all_of_its_links():
    text = marked("The [1- lid]? {1- Awful}. It came today. {2+ Nice} [2+ cup]. {- Leaks}.")
    assert [(one.text, links(one)) for one in lone_sentences(text)] == [
        ("It came today.", []),
        ("Nice cup.", [("cup", "Nice")]),
        ("Leaks.", [(None, "Leaks")]),
    ]


@pytest.mark.slow
def test_no_scored_text_is_trained_on_in_any_spelling(mirror):
    public = sources.Mirror(mirror)
    review, sentence = public.dmaste(["pet"], "dev")[0], public.memd(["Books"], "Test")[0]
    own = Text("own", "The kettle hums.")
    texts = [as_typed(review), Text("part", f"So there. {sentence.text.upper()}"), own]
    assert sources.without_scored({"texts": texts}, public) == {"texts": [own]}
