"""Relatives of the usual formats, each of which could pass for a file without annotations."""

import json

import pytest

from cmvfuse.formats.records import Opinion

TEXT = "good tea, ok"
SPAN = {"start": 5, "end": 8}
TAGS = ["O", "B-POS", "O", "O"]
TOKENS = ["good", "tea", ",", "ok"]
RESULT = {"from_name": "label", "value": SPAN | {"text": "tea", "labels": ["Positive"]}}


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "tokens": TOKENS, "ner_tags": TAGS},
        {"text": TEXT, "tags": "O B-POS O", "words": ["good", "tea", "ok"]},
        {"text": TEXT, "target_tags": r"good\O tea\B-POS ,\O ok\O"},
        {"text": TEXT, "annotation": {"spans": [SPAN | {"label": "POS"}]}},
        {"text": TEXT, "aspects": ["tea"], "polarities": ["positive"]},
        {"text": TEXT, "aspects": {"tea": "positive"}},
        {"text": TEXT, "start_char": 5, "end_char": 8, "aspect_sentiment": "positive"},
        {"text": TEXT, "label": [SPAN | {"labels": ["Aspect"]}], "sentiment": "Positive"},
        {"id": 9, "result": [RESULT], "task": {"id": 1, "data": {"text": TEXT}}},
    ],
)
def test_spans_are_found(marked, record):
    assert marked("a.json", json.dumps(record, indent=1)) == ["good [tea|pos], ok"]


@pytest.mark.parametrize(
    "fields",
    [
        {"tags": ["S", "new"]},
        {"tags": "L"},
        {"labels": [0, 1]},
        {"prediction": {"spans": [SPAN | {"label": "POS"}]}},
    ],
)
def test_other_fields_are_passed_on(read, fields):
    [text] = read("a.jsonl", json.dumps({"text": TEXT} | fields))
    assert (text.aspects, text.columns) == ((), fields)


def test_an_unlabelled_aspect_of_ours_takes_no_label_from_a_users_column(read):
    aspects = [SPAN | {"term": "tea", "polarity": None}]
    [text] = read("a.jsonl", json.dumps({"text": TEXT, "aspects": aspects, "labels": ["urgent"]}))
    assert (text.aspects[0].polarity, text.columns) == (None, {"labels": ["urgent"]})


def gts(target, opinion, label):
    def tagged(word):
        return " ".join(rf"{each}\{'OB'[each == word]}" for each in ("hot", "tea", "bad", "jam"))

    return {"target_tags": tagged(target), "opinion_tags": tagged(opinion), "sentiment": label}


TRIPLES = [gts("tea", "hot", "positive"), gts("jam", "bad", "negative")]


@pytest.mark.parametrize(
    "content",
    [
        "hot tea bad jam#### #### ####[([1], [0], 'POS'), ([3], [2], 'NEG')]",
        "hot tea bad jam####hot=O tea=T-POS bad=O jam=TT-NEG####hot=S tea=O bad=SS jam=O",
        "hot tea bad jam\t1,2 DRINKS#STYLE 2 0,1\t3,4 FOOD#QUALITY 0 2,3\t-1,-1 A#B 1 -1,-1",
        json.dumps([{"sentence": "hot tea bad jam", "triples": TRIPLES}]),
    ],
)
def test_other_forms_of_triplets(read, marked, content):
    assert marked("a.txt", content) == ["hot [tea|pos] bad [jam|neg]"]
    assert read("a.txt", content)[0].opinions == (
        Opinion("hot", 0, 3, "positive", 0),
        Opinion("bad", 8, 11, "negative", 1),
    )


@pytest.mark.parametrize(
    "content", ["Wow\t-1,-1 SHOP#GENERAL 2 0,1", "Wow####[['', 'shop', 'positive', 'Wow']]"]
)
def test_an_opinion_without_an_aspect(read, content):
    assert read("a.txt", content)[0].opinions == (Opinion("Wow", 0, 3, "positive"),)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.conll", "word\ttag\ngood\tO\ntea\tB-POS\n", ["good [tea|pos]"]),
        ("a.csv", "tokens,tags\n['good' 'tea'],['O' 'B-POS']\n", ["good [tea|pos]"]),
        ("a.txt", "__label__1,Good tea\n__label__2,Bad jam", ["Good tea", "Bad jam"]),
        ("a.csv", "no,body,type,kind\nA,Fine,text,label\nB,Bad,review,id", ["Fine", "Bad"]),
        ("a.json", '{"count": 2, "reviews": ["Good tea", "Bad jam"]}', ["Good tea", "Bad jam"]),
        (
            "a.txt",
            "Pros: hot\nCons: weak\nPros: a\nCons: b",
            ["Pros: hot", "Cons: weak", "Pros: a", "Cons: b"],
        ),
    ],
)
def test_rows_and_texts_are_as_meant(marked, name, content, expected):
    assert marked(name, content) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("negative The tea was cold", "starts with a label"),
        ("The tea was cold 0", "ends with a label"),
        ("cold/O tea/B-NEG", "each word has a tag"),
        ("('Cold tea', 0)", "Python"),
        ("Row(text='Cold tea', stars=1)", "Python"),
        ("b'Cold tea'", "Python"),
        ("17   Cold tea   NaN", "pandas"),
        ("Name: Al\nReview: Cold tea", "field of a record"),
    ],
)
def test_lines_with_a_structure_are_text_only_on_request(refusal, marked, line, cause):
    content = f"{line}\n" * 3
    assert cause in refusal("a.txt", content).partition("a.txt")[2]
    assert marked("a.txt", content, format="text") == content.splitlines()


LONG = "The tea was cold and the jam was all gone."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"Review,Review Text\nNot good,{LONG}", "text=Review Text"),
        ("a.csv", f"Feedback,Details\nNot good,{LONG}", "text=Details"),
        ("a.csv", "Sentence #,Word,Tag\nSentence: 1,good,O\n,tea,B-POS", "one word and its tag"),
        (
            "a.csv",
            f"review,from,to\n{LONG},1,29\n{LONG}!,1,29\n{LONG}?,2,29",
            "start= --column end=",
        ),
        ("a.json", '[{"description": "A cafe", "reviews": [{"text": "Bad"}]}]', 'under "reviews"'),
        ("a.jsonl", '{"text": "a b", "tokens": ["a", "b"], "tags": [0, 1]}', "not as numbers"),
    ],
)
def test_doubt_is_a_refusal(refusal, name, content, cause):
    assert cause in refusal(name, content).partition(name)[2]
