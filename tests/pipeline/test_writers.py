import csv
import datetime
import json

import pytest
from pyarrow import parquet

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import Aspect, Text
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.pipeline.writers import line_of, write_lines

TEXTS = [
    Text("007", "=SUM(A1) @tea", (Aspect("@tea", 9, 13, "positive"),), columns={"note": "+x"}),
    Text("-8", "'=quoted", columns={"note": "-5"}),
]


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
    with pytest.raises(SettingsError, match="jsonl, csv, tsv, parquet"):
        write_lines([], tmp_path / "a.xlsx")
