import csv
import dataclasses
import datetime
import json

import pytest
from pyarrow import parquet

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import Aspect, Opinion, Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.pipeline.writers import line_of, predicted_line, write_lines

TEXTS = [
    Text("007", "=SUM(A1) @tea", (Aspect("@tea", 9, 13, "positive"),), columns={"note": "+x"}),
    Text("-8", "'=quoted", columns={"note": "-5"}),
]
JUDGED = Text(
    "4",
    "hot tea and jam are weak. Wow hot",
    (Aspect("tea", 4, 7, "positive"), Aspect("jam", 12, 15, "negative")),
    opinions=(
        Opinion("hot", 0, 3, "positive", 0),
        Opinion("weak", 20, 24, "negative", 0),
        Opinion("weak", 20, 24, "negative", 1),
        Opinion("Wow", 26, 29, "positive"),
        Opinion("hot", 30, 33, "negative"),
    ),
)


def predicted():
    lines = [line_of(text) for text in TEXTS]
    lines[0]["aspects"][0]["probabilities"] = {"positive": 0.5, "negative": 0.2, "neutral": 0.3}
    return lines


def test_csv_has_a_row_per_aspect_and_no_formula(tmp_path):
    write_lines(predicted(), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "id,text,aspect,start,end,polarity,"
        "probability_negative,probability_neutral,probability_positive,note",
        "007,'=SUM(A1) @tea,'@tea,9,13,positive,0.2,0.3,0.5,'+x",
        "-8,''=quoted,,,,,,,,-5",
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
def test_predictions_read_back_as_training_data(tmp_path, name):
    write_lines(predicted(), tmp_path / name)
    assert list(read_texts(tmp_path / name)) == TEXTS


def test_a_group_and_columns_with_our_names_survive(tmp_path):
    text = Text("1", "x", group="g", columns={"polarity": "good", "stars": float("nan")})
    write_lines([line_of(text)], tmp_path / "a.jsonl")
    [back] = read_texts(tmp_path / "a.jsonl")
    assert back == Text("1", "x", group="g", columns={"input_polarity": "good", "stars": None})


def test_a_file_gets_the_columns_of_every_line_with_their_types(tmp_path):
    day = datetime.date(2024, 5, 1)
    columns = [
        {"n": 1, "mixed": 1, "day": None},
        {"n": 2.5, "mixed": "a", "day": day, "tags": ["x"]},
    ]
    lines = [line_of(Text("1", "x", columns=each)) for each in columns]
    write_lines(lines, tmp_path / "a.parquet")
    assert parquet.read_table(tmp_path / "a.parquet", columns=list(columns[1])).to_pydict() == {
        "n": [1.0, 2.5],
        "mixed": ["1", "a"],
        "day": [None, day],
        "tags": [None, ["x"]],
    }
    write_lines(lines, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row["tags"] for row in csv.DictReader(file)] == ["", '["x"]']


def test_a_failure_leaves_the_old_file(tmp_path):
    def failing():
        yield line_of(TEXTS[0])
        raise RuntimeError

    (out := tmp_path / "a.jsonl").write_text("old")
    with pytest.raises(RuntimeError):
        write_lines(failing(), out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_line_is_printed_before_the_next_is_made(capfd):
    def lines():
        yield line_of(TEXTS[0])
        assert json.loads(capfd.readouterr().out)["id"] == "007"
        yield line_of(TEXTS[1])

    write_lines(lines(), None)
    assert json.loads(capfd.readouterr().out)["id"] == "-8"


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="jsonl, json, csv"):
        write_lines([], tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_columns_that_could_play_a_role_do_not_disturb_reading_back(tmp_path, name):
    columns = dict.fromkeys(["label", "sentiment", "term", "from", "to", "ordinal", "body"], "x y")
    texts = [dataclasses.replace(text, columns=columns) for text in TEXTS]
    write_lines(map(line_of, texts), tmp_path / name)
    back = list(read_texts(tmp_path / name))
    assert [(text.text, text.aspects) for text in back] == [(t.text, t.aspects) for t in TEXTS]
    assert list(back[0].columns.values()) == list(columns.values())


def test_a_json_file_is_one_json_value(tmp_path):
    for lines in (predicted(), []):
        write_lines(lines, tmp_path / "a.json")
        assert json.loads((tmp_path / "a.json").read_text()) == lines


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.parquet"])
def test_a_long_text_with_many_aspects_reads_back(tmp_path, name):
    aspects = tuple(Aspect("tea", start, start + 3, "neutral") for start in range(0, 6000, 4))
    text = Text("1", "tea " * 1500, aspects)
    write_lines([line_of(text)], tmp_path / name)
    assert list(read_texts(tmp_path / name)) == [text]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.parquet"])
def test_opinions_read_back(tmp_path, name):
    aspects = (Aspect("tea", 4, 7, "positive"), Aspect("jam", 8, 11), Aspect("rum", 12, 15))
    opinions = (Opinion("wow", 0, 3, "positive"), Opinion("bad", 16, 19, "negative", 2))
    texts = [
        Text("1", "wow tea jam rum bad", aspects, opinions=opinions),
        Text("2", "wow", opinions=opinions[:1]),
        Text("3", "none"),
        JUDGED,
        Text("5", "=a | b [1]", opinions=(Opinion("=a | b", 0, 6), Opinion("[1]", 7, 10))),
    ]
    write_lines(map(line_of, texts), tmp_path / name)
    assert list(read_texts(tmp_path / name)) == texts


def with_opinions():
    line = line_of(JUDGED, other_language=None)
    for opinion in line["opinions"]:
        opinion["probability"] = 0.5
    return [line_of(Text("0", "none"), other_language="es") | {"opinions": []}, line]


def test_opinions_stand_beside_their_aspect_or_on_a_row_of_their_own(capfd):
    write_lines(with_opinions(), None, "csv")
    assert capfd.readouterr().out.replace(JUDGED.text, "…").splitlines() == [
        "id,text,aspect,start,end,polarity,"
        "probability_negative,probability_neutral,probability_positive,aspect_probability,"
        "opinions,opinion_polarities,opinion_probabilities,opinion_starts,opinion_ends,"
        "other_language",
        "0,none,,,,,,,,,,,,,,es",
        "4,…,tea,4,7,positive,,,,,hot | weak,positive | negative,0.5 | 0.5,0 | 20,3 | 24,",
        "4,…,jam,12,15,negative,,,,,weak,negative,0.5,20,24,",
        "4,…,,,,,,,,,Wow,positive,0.5,26,29,",
        "4,…,,,,,,,,,hot,negative,0.5,30,33,",
    ]


def test_our_columns_read_back_under_a_restyled_header(tmp_path):
    write_lines([line_of(JUDGED)], path := tmp_path / "a.csv")
    header, rows = path.read_text().split("\n", 1)
    path.write_text(f"{header.replace('_', ' ').title()}\n{rows}")
    assert list(read_texts(path)) == [JUDGED]


def test_parquet_lists_opinions_with_the_same_types_whatever_is_found(tmp_path):
    write_lines(with_opinions(), tmp_path / "some.parquet")
    write_lines(with_opinions()[:1], tmp_path / "none.parquet")
    table = parquet.read_table(tmp_path / "some.parquet")
    assert table["opinion_starts"].to_pylist() == [[], [0, 20], [20], [26], [30]]
    assert table.schema == parquet.read_schema(tmp_path / "none.parquet")


def themed_lines(themes):
    chances = {"negative": 0.2, "neutral": 0.3, "positive": 0.5}
    aspects = [
        AspectPrediction("tea", 4, 7, "positive", chances, 0.75, "drinks"),
        AspectPrediction("jam", 12, 15, "positive", chances, None, "food"),
    ]
    opinions = [OpinionPrediction("Wow", 26, 29, "positive", 0.5, None, "other")]
    predictions = [
        Prediction("0", "none", [], {"theme": "mine"}),
        Prediction("4", JUDGED.text, aspects, {"theme": "mine"}, opinions=opinions),
    ]
    return [predicted_line(each, language=False, themes=themes) for each in predictions]


def test_a_line_has_themes_only_if_asked_and_a_probability_only_if_found():
    asked, plain = themed_lines(True)[1], themed_lines(False)[1]
    spans = asked["aspects"] + asked["opinions"]
    assert [span["theme"] for span in spans] == ["drinks", "food", "other"]
    assert not any("theme" in span for span in plain["aspects"] + plain["opinions"])
    assert [aspect.get("probability", "none") for aspect in plain["aspects"]] == [0.75, "none"]


def test_a_table_has_each_rows_theme_even_if_the_first_text_has_none(capfd):
    write_lines(themed_lines(True), None, "csv")
    rows = csv.DictReader(capfd.readouterr().out.splitlines())
    assert [(row["theme"], row["aspect_probability"], row["input_theme"]) for row in rows] == [
        ("", "", "mine"),
        ("drinks", "0.75", "mine"),
        ("food", "", "mine"),
        ("other", "", "mine"),
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
@pytest.mark.parametrize(("themes", "own"), [(True, "input_theme"), (False, "theme")])
def test_themes_read_back_apart_from_a_users_own_column(tmp_path, name, themes, own):
    write_lines(themed_lines(themes), tmp_path / name)
    _, back = read_texts(tmp_path / name)
    assert [span.term for span in back.aspects + back.opinions] == ["tea", "jam", "Wow"]
    assert back.columns == {own: "mine"}


AFTER_EMOJI = Text("7", "😀 tea", (Aspect("tea", 2, 5, "positive"),), columns={"label": "x"})


def test_doccano_gets_utf16_offsets_which_read_back(tmp_path):
    write_lines([line_of(AFTER_EMOJI)], path := tmp_path / "a.jsonl", "doccano")
    expected = {"id": "7", "text": "😀 tea", "input_label": "x", "label": [[3, 6, "positive"]]}
    assert json.loads(path.read_text()) == expected
    assert next(read_texts(path)).aspects == AFTER_EMOJI.aspects


def test_label_studio_gets_predictions_which_are_labels_once_accepted(tmp_path):
    line = line_of(AFTER_EMOJI)
    line["aspects"][0]["probabilities"] = {"positive": 0.5, "negative": 0.2, "neutral": 0.3}
    write_lines([line], path := tmp_path / "a.json", "label-studio")
    [task] = json.loads(path.read_text())
    [prediction] = task["predictions"]
    assert prediction["score"] == 0.5
    assert prediction["result"] == [
        {"id": "aspect0", "from_name": "label", "to_name": "text", "type": "labels"}
        | {"value": {"start": 2, "end": 5, "text": "tea", "labels": ["positive"]}}
    ]
    assert next(read_texts(path)).aspects == ()
    path.write_text(json.dumps([task | {"id": 1, "annotations": [prediction]}]))
    [back] = read_texts(path)
    assert (back.id, back.aspects) == ("7", AFTER_EMOJI.aspects)
