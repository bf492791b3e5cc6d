"""Spans that annotation programs and data sets mark, under any name and in any unit."""

import csv
import io
import json

import pytest

from cmvfuse.formats.records import Opinion

TEXT = "😀😀 tea or tea"
SECOND = ["😀😀 tea or [tea|pos]"]


def result(start, end, kind="labels", names=("Positive",), **value):
    return {"type": kind, "value": {"start": start, "end": end, kind: list(names), **value}}


def task(*annotations, **more):
    return {"id": 9, "data": {"text": TEXT}, "annotations": list(annotations), **more}


MARKED = {
    "doccano": {"text": TEXT, "label": [[12, 15, "POS"]], "Comments": ["see this one too"]},
    "doccano, with a space": {"data": TEXT, "labels": [[11, 15, "POS"]]},
    "characters, as spaCy counts": {"text": TEXT, "entities": [[10, 13, "POS"]]},
    "two annotators": {
        "text": TEXT,
        "annotations": [
            {"start_offset": 12, "end_offset": 15, "label": "pos", "user": n} for n in (1, 2)
        ],
    },
    "any name": {"text": TEXT, "ner": [{"start": 12, "end": 15, "text": "tea", "labels": ["pos"]}]},
    "a choice beside it": {
        "text": TEXT,
        "label": [{"start": 10, "end": 13, "text": "tea", "labels": ["Aspect"]}],
        "sentiment": ["Positive"],
    },
    "Prodigy": {
        "text": TEXT,
        "tokens": [{"text": "😀😀", "start": 0, "end": 2, "id": 0}],
        "spans": [{"start": 10, "end": 13, "label": "POS"}],
    },
    "targets": {
        "text": TEXT,
        "targets": [{"mention": "tea", "from": 10, "to": 13, "polarity": "pos"}],
    },
    "location": {
        "text": TEXT,
        "targets": [{"text": "tea", "location": {"begin": 10, "end": 13}, "sentiment": "positive"}],
    },
    "lists side by side": {
        "text": TEXT,
        "aspects": ["tea"],
        "from": [10],
        "to": [13],
        "label": ["pos"],
    },
    "UTF-16 with a term": {"text": TEXT, "term": "tea", "start": 12, "end": 15, "label": "pos"},
    "words": {"text": TEXT, "term": "tea", "start": 3, "end": 4, "label": "pos"},
    "words, end included": {"text": TEXT, "term": "tea", "start": 3, "end": 3, "label": "pos"},
    "one object": {
        "text": TEXT,
        "polarity": "pos",
        "aspect_term": {"start": 3, "end": 4, "term": "tea"},
    },
    "task": task({"result": [result(12, 15)]}),
    "task, in characters": task({"result": [result(10, 13, text="tea")]}),
    "task, with a choice for the span": task(
        {
            "result": [
                result(10, 13, names=["Aspect"]),
                result(10, 13, "choices"),
                {"type": "relation"},
            ]
        }
    ),
    "task, with suggestions and a skip": task(
        {"result": [result(12, 15)], "updated_at": "2024-02"},
        {"result": [result(5, 8)], "updated_at": "2024-01"},
        {"result": [], "was_cancelled": True, "updated_at": "2024-03"},
        predictions=[{"result": [result(5, 8)]}],
    ),
    "task, with ground truth": task(
        {"result": [result(12, 15)], "ground_truth": True}, {"result": [result(5, 8)]}
    ),
}


@pytest.mark.parametrize("name", MARKED)
def test_the_marked_mention_is_read(marked, name):
    assert marked("a.jsonl", json.dumps(MARKED[name])) == SECOND
    assert marked("a.json", json.dumps([MARKED[name]])) == SECOND
    assert marked("a.json", json.dumps(MARKED[name], indent=1)) == SECOND


@pytest.mark.parametrize("name", ["doccano", "any name", "targets", "lists side by side"])
@pytest.mark.parametrize("printed", [json.dumps, repr])
def test_and_from_the_cells_of_a_table(marked, name, printed):
    cells = [cell if isinstance(cell, str) else printed(cell) for cell in MARKED[name].values()]
    csv.writer(file := io.StringIO()).writerows([MARKED[name], cells])
    assert marked("a.csv", file.getvalue()) == SECOND


def test_numpy_prints_lists_without_commas(marked):
    content = 'text,aspects,label\ntea\'s jam,"[""tea\'s""\n \'jam\']",[ 1 -1]'
    assert marked("a.csv", content) == ["[tea's|pos] [jam|neg]"]


def test_a_term_in_brackets_is_no_list(marked):
    assert marked("a.csv", "text,aspect\nsee [1],[1]") == ["see [[1]]"]


def test_spans_are_found_long_after_the_first_record(read):
    records = [{"text": "a", "label": []}] * 100 + [{"text": "b", "label": [[0, 1, "neg"]]}]
    assert read("a.json", json.dumps(records))[-1].aspects[0].polarity == "negative"


@pytest.mark.parametrize(
    "record",
    [
        task(predictions=[{"result": [result(12, 15)]}]),
        {"text": TEXT, "prediction": [{"start": 10, "end": 13, "label": "pos"}]},
        {"text": TEXT, "label": ["positive"], "helpful": [0, 2], "grid": [[1, 2, 3]]},
        {"text": TEXT, "mentions": [{"start": 10, "end": 13, "username": "tea"}]},
        {"text": TEXT, "replies": [{"text": "tea", "sentiment": "positive"}]},
    ],
)
def test_other_lists_give_no_aspects(marked, record):
    assert marked("a.json", json.dumps([record])) == [TEXT]


def test_two_fields_of_spans_need_a_choice(marked, refusal):
    content = json.dumps([{"text": "a b", "ann": [[0, 1, "pos"]], "bob": [[2, 3, "neg"]]}])
    assert "--column aspect=NAME" in refusal("a.json", content)
    assert marked("a.json", content, columns={"aspect": "bob"}) == ["a [b|neg]"]
    assert marked("a.json", content, columns={"aspect": ""}) == ["a b"]


def test_a_task_keeps_its_data(read):
    record = task() | {"data": {"Review Text": "a", "shop": "Leeds"}}
    [text] = read("a.json", json.dumps([record]))
    assert (text.id, text.text, text.columns) == ("9", "a", {"shop": "Leeds"})


def test_word_offsets_may_count_punctuation(marked):
    content = 'text,term,from,to\n"No, no, no: tea, tea, tea.",tea,8,9'
    assert marked("a.csv", content) == ["No, no, no: tea, [tea], tea."]


def test_word_offsets_place_a_term_of_one_letter_or_other_spacing(marked):
    content = "text,term,from,to\nI said that I won,I,3,4\nno free wi - fi,wi-fi,2,5"
    assert marked("a.csv", content) == ["I said that [I] won", "no free [wi - fi]"]


def test_word_offsets_without_terms_are_refused(refusal):
    content = "text,from,to\nThe soup was cold,1,2\nLovely green tea,1,3"
    assert "count words" in refusal("a.csv", content)


def test_quadruples_as_objects(read):
    def words(start, end, *term):
        return {"from": start, "to": end, "term": list(term)}

    null = words(-1, -1, "NULL")
    pairs = [
        (words(2, 3, "tea"), words(3, 4, "hot")),
        (words(2, 3, "tea"), null),
        (null, words(1, 2, "wow")),
    ]
    quadruples = [{"aspect": a, "opinion": o, "sentiment": "POS"} for a, o in pairs]
    [text] = read(
        "a.json", json.dumps([{"raw_words": "tea wow tea hot", "quadruples": quadruples}])
    )
    assert [(aspect.start, aspect.polarity) for aspect in text.aspects] == [(8, "positive")]
    assert text.opinions == (
        Opinion("wow", 4, 7, "positive"),
        Opinion("hot", 12, 15, "positive", 0),
    )


def test_a_field_named_opinions_may_hold_the_aspects_or_anything_else(read):
    opinions = [{"target": "b", "category": "food", "polarity": "negative", "from": 2, "to": 3}]
    records = [{"text": "a b", "opinions": opinions}, {"text": "c", "opinions": "mixed"}]
    first, second = read("a.json", json.dumps(records))
    assert ([aspect.term for aspect in first.aspects], first.opinions) == (["b"], ())
    assert second.columns == {"opinions": "mixed"}


def test_a_row_for_each_opinion_names_its_aspect_once(read):
    tea = "Hot but weak tea, and more tea. Never again."
    rows = ["tea,Hot,positive", "tea,weak,negative", ",Never again,negative"]
    lines = ["id,text,aspect,opinion,polarity", *(f'1,"{tea}",{row}' for row in rows)]
    first, second = read("a.csv", "\n".join([*lines, "2,Good soup,soup,mine,positive"]))
    assert [(aspect.term, aspect.start) for aspect in first.aspects] == [("tea", 13)]
    assert [(opinion.term, opinion.polarity, opinion.aspect) for opinion in first.opinions] == [
        ("Hot", "positive", 0),
        ("weak", "negative", 0),
        ("Never again", "negative", None),
    ]
    assert (second.opinions, second.columns) == ((), {"opinion": "mine"})


def test_spans_that_were_rejected_in_prodigy_are_no_labels(marked, refusal):
    line = '{"text": "Good tea", "spans": [{"start": 5, "end": 8, "label": "positive"}], "answer": '
    content = "".join(f'{line}"{answer}"}}\n' for answer in ("accept", "reject"))
    assert "not accepted in Prodigy" in refusal("a.jsonl", content)
    assert marked("a.jsonl", content, skip_invalid=True) == ["Good [tea|pos]"]
