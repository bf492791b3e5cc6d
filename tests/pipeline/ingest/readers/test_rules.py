"""The rules that hold for every format."""

import json

import pytest

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import Aspect, Text
from cmvfuse.pipeline.ingest.readers import make_text, texts_from_records


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def labelled(*labels):
    return lines(*({"text": f"tea {n}", "aspect": "tea", "label": x} for n, x in enumerate(labels)))


@pytest.mark.parametrize(
    ("text", "aspects", "spans"),
    [
        ("A bargain bar", ["bar"], [(10, 13)]),
        ("Tea is tea", ["tea"], [(7, 10)]),
        ("İİ has WiFi", ["wifi"], [(7, 11)]),
        ("rug, rug, rug", ["rug"], [(0, 3)]),
        ("rug, rug", ["rug", "rug", "rug"], [(0, 3), (5, 8), (5, 8)]),
        ("RUG, RUG", ["rug", "Rug"], [(0, 3), (5, 8)]),
        ("I use C#,ASP.NET!", ["C#", ".NET"], [(6, 8), (12, 16)]),
        ("the fan\xa0 belt", [" fan belt "], [(4, 13)]),
        ("the chef’s menu", ["chef's menu"], [(4, 15)]),
        ("a cafe\u0301, a cafe", ["café", "cafe"], [(2, 7), (11, 15)]),
        ("这里的服务很好", ["服务"], [(3, 5)]),
        ("Плохой ЭКРАН", ["экран"], [(7, 12)]),
        ("❤️soup", ["soup"], [(2, 6)]),
        ("Superb batterylife", [(7, 14)], [(7, 14)]),
        ("batterylife, battery", [{"term": "battery", "start": 1, "end": 8}], [(0, 7)]),
        ("rug, and then a rug", [{"term": "rug", "start": 12, "end": 15}], [(16, 19)]),
        ("a fair price; ice", [{"term": "ice", "start": 4, "end": 7}], [(14, 17)]),
        ("rug" + " " * 900, [{"term": "rug", "start": 10**9, "end": -1}], [(0, 3)]),
        ("a bargain bar", [{"term": "bar", "ordinal": 0}], [(2, 5)]),
        ("a bargain bar", [{"span": "bar", "ordinal": 1}], [(10, 13)]),
        ("none is left", ["none"], [(0, 4)]),
    ],
)
def test_aspects_land_on_the_right_mention(text, aspects, spans):
    made = make_text("1", text, aspects)
    assert made.aspects == tuple(Aspect(text[a:b], a, b) for a, b in spans)


@pytest.mark.parametrize(
    ("aspect", "cause"),
    [
        ("lid", "does not occur"),
        ("ice", "whole word"),
        ((3, 99), "cover no word"),
        ((1, 2), "cover no word"),
        ((-3, -1), "cover no word"),
        ({"term": "price", "ordinal": 1}, "ordinal 1"),
        ({"term": "price", "start": 2.5}, "not a whole number"),
        ("", "neither a term"),
        (7, "not a term"),
    ],
)
def test_an_aspect_that_cannot_be_placed_is_refused(aspect, cause):
    with pytest.raises(InputError, match=f"text 9: .*{cause}"):
        make_text("9", "a fair price", [aspect])


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_string_is_still_a_text(blank):
    assert make_text("1", blank, []) == Text("1", blank)


def test_only_consecutive_records_with_aspects_and_one_id_merge():
    rows = [
        {"text": "pen and ink", "aspect": "ink"},
        {"text": "pen and ink", "aspect": "pen"},
        {"text": "pen and ink", "aspect": None},
        {"text": "pen and ink", "aspect": "N/A"},
        {"text": "pen and ink", "aspect": "pen", "id": "01"},
        {"text": "pen and ink", "aspect": "ink", "id": 1.0},
    ]
    texts = [(text.id, [a.term for a in text.aspects]) for _, text in texts_from_records(rows)]
    assert texts == [("1", ["pen", "ink"]), ("3", []), ("4", []), ("01", ["pen"]), ("1", ["ink"])]


def test_other_columns_are_kept_and_a_clash_is_counted(capsys):
    rows = [
        {"text": "pen and ink", "aspect": "pen", "stars": 4, "shop": ""},
        {"text": "pen and ink", "aspect": "ink", "stars": 5, "shop": "Leeds"},
    ]
    [(_, text)] = texts_from_records(rows)
    assert text.columns == {"stars": 4, "shop": "Leeds"}
    assert "values of stars dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("labels", "mapping", "expected"),
    [
        (["POS", " Neg ", "neu.", "ｐｏｓｉｔｉｖｅ"], {}, "pos neg neu pos"),
        ([1, 0, -1.0, "+1", "−1", "1,0"], {}, "pos neu neg pos neg pos"),
        ([1, 1], {}, "pos pos"),
        ([0, "1.0", 2], {"0": "negative", "1": "neutral", "2": "Positive"}, "neg neu pos"),
        (["Gut", "negative"], {"gut": "positive"}, "pos neg"),
    ],
)
def test_labels(read, labels, mapping, expected):
    texts = read("a.jsonl", labelled(*labels), labels=mapping)
    assert [text.aspects[0].polarity[:3] for text in texts] == expected.split()


@pytest.mark.parametrize(
    ("labels", "mapping"),
    [([0, 1], {}), ([0, 1, 2], {}), ([5], {}), ([0, 1, 2], {"0": "negative", "2": "positive"})],
)
def test_ambiguous_numbers_are_refused_even_when_skipping(refusal, labels, mapping):
    message = refusal("a.jsonl", labelled(*labels), labels=mapping, skip_invalid=True)
    assert "ambiguous" in message and "--label" in message and "ingest.labels" in message


def test_prediction_needs_no_labels_but_sees_the_aspects_that_convert_does(marked):
    content = labelled(2, "great", [1], "positive", "conflict")
    expected = ["[tea] 0", "[tea] 1", "[tea] 2", "[tea] 3", "tea 4"]
    assert marked("a.jsonl", content, ignore_labels=True) == expected


BROKEN = "text,aspect,label\nhot tea,tea,pos\nhot tea,mug,neg\nold rug,rug,meh\nwet mat,mat,neg\n"


def test_the_first_several_faults_come_at_once(refusal):
    message = refusal("a.csv", BROKEN)
    assert 'a.csv, line 3: the aspect "mug"' in message
    assert 'a.csv, line 4: the label "meh"' in message
    assert "--skip-invalid" in message
    assert refusal("a.csv", "text,aspect\n" + "tea,mug\n" * 500).count("does not occur") == 10


def test_skipped_records_are_listed_and_counted_once(marked, capsys):
    assert marked("a.csv", BROKEN, skip_invalid=True) == ["hot [tea|pos]", "wet [mat|neg]"]
    notes = capsys.readouterr().err
    assert notes.count("line 3") == notes.count("line 4") == notes.count("skipped: 2") == 1


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "rot13"},
        {"format": "doc"},
        {"columns": {"Body": "text"}},
        {"labels": {"0": "x"}},
    ],
)
def test_wrong_options_are_refused(read, options):
    with pytest.raises(SettingsError):
        read("a.txt", "tea", **options)
