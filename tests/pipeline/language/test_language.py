"""The language check, and what the ready model does with a text that it marks."""

import csv
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import cmvfuse
from cmvfuse.cli import app
from cmvfuse.model.folder import find_model
from cmvfuse.pipeline.language import other_language
from tests.pipeline.language.public_sets import HELD_OUT, distinct_texts
from tests.pipeline.language.reviews import ENGLISH, FOREIGN

TENT = "The tent is superb but the zip is awful."
SPANISH, CHINESE = FOREIGN["es"][1], FOREIGN["zh"][1]
ROWS = [
    {"text": TENT, "aspect": "zip", "language": "English"},
    {"text": SPANISH, "aspect": "comida", "language": "Spanish"},
    {"text": CHINESE, "aspect": None, "language": "Chinese"},
]


@pytest.fixture(scope="module")
def ready():
    return cmvfuse.load()


@pytest.fixture
def command(ready, monkeypatch):
    def load(model, **_):
        assert find_model(model) == find_model(None)
        return ready

    monkeypatch.setattr(cmvfuse, "load", load)
    ready._shortfalls.clear()
    rows = "".join(json.dumps(row) + "\n" for row in ROWS)
    return lambda *arguments: CliRunner().invoke(
        app, list(map(str, arguments)), input=rows, catch_exceptions=False
    )


def test_short_texts_names_dishes_and_emoji_are_not_marked():
    assert [text for text in ENGLISH if other_language(text)] == []


def test_reviews_in_other_languages_are_marked():
    marks = [(code, *map(other_language, reviews)) for code, reviews in FOREIGN.items()]
    assert [code for code, _, sentence, review in marks if not (sentence and review)] == []
    assert sum((sentence == code) + (review == code) for code, _, sentence, review in marks) >= 50
    assert sum(bool(few_words) for _, few_words, _, _ in marks) >= 15
    assert other_language("El servicio fue terrible") == "es"


def test_under_two_in_a_thousand_texts_of_the_english_sets_are_marked(mirror):
    counts = {}
    for name, pattern in HELD_OUT.items():
        texts = distinct_texts(mirror, pattern)
        counts[name] = sum(bool(other_language(text)) for text in texts), len(texts)
        print(name, *counts[name])
    marked, total = map(sum, zip(*counts.values(), strict=True))
    assert total > 80_000
    assert marked < 0.002 * total


def test_a_marked_text_keeps_its_spans_and_is_not_parsed(ready, monkeypatch):
    parsed, analyze = [], ready.analyzer.add_views
    monkeypatch.setattr(
        ready.analyzer, "add_views", lambda rows: analyze(parsed.extend(rows) or rows)
    )
    spanish, chinese, tent = ready.predict([SPANISH, CHINESE, TENT], [["comida"], None, None])
    assert [text.other_language for text in (spanish, chinese, tent)] == ["es", "zh", None]
    assert spanish.aspects == [cmvfuse.AspectPrediction("comida", 3, 9, None, None)]
    assert chinese.aspects == []
    assert [row["sentence"] for row in parsed] == [TENT]
    assert tent.aspects == ready.predict(TENT)[0].aspects != []


def test_a_users_own_model_answers_in_any_language(tmp_path):
    own = shutil.copytree(find_model(None), tmp_path / "own")
    row = json.dumps(ROWS[1])
    line = json.loads(CliRunner().invoke(app, ["predict", "--model", str(own)], input=row).stdout)
    assert "other_language" not in line
    assert line["aspects"][0]["polarity"]


def test_lines_are_marked_and_counted(command):
    done = command("predict", "--model", "ready")
    _, spanish, _ = lines = list(map(json.loads, done.stdout.splitlines()))
    assert [line["other_language"] for line in lines] == [None, "es", "zh"]
    assert [line["language"] for line in lines] == ["English", "Spanish", "Chinese"]
    assert spanish["aspects"] == [
        {"term": "comida", "start": 3, "end": 9, "polarity": None, "probabilities": None}
    ]
    assert "2 (es 1, zh 1)" in done.stderr
    assert "no aspect" not in done.stderr


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_a_streamed_table_has_the_mark_though_its_first_row_is_english(command, format, separator):
    printed = command("predict", "--to", format).stdout.splitlines()
    names = "aspect", "polarity", "other_language", "language"
    assert [tuple(map(row.get, names)) for row in csv.DictReader(printed, delimiter=separator)] == [
        ("zip", "negative", "", "English"),
        ("comida", "", "es", "Spanish"),
        ("", "", "zh", "Chinese"),
    ]


def test_parquet_has_one_type_for_the_mark(command, tmp_path):
    command("predict", "-o", tmp_path / "mixed.parquet")
    command("predict", "--text", TENT, "-o", tmp_path / "english.parquet")
    assert pq.read_table(tmp_path / "mixed.parquet")["other_language"].to_pylist() == [
        None,
        "es",
        "zh",
    ]
    assert pq.read_schema(tmp_path / "english.parquet").field("other_language").type == pa.string()


def test_the_page_marks_and_counts(command, tmp_path):
    done = command("explain", "-o", tmp_path / "page.html")
    page = " ".join((tmp_path / "page.html").read_text().split())
    assert page.count("No verdict: this text is not in English") == 2
    assert "2 (es 1, zh 1)" in done.stderr
