"""`cmvfuse report` and `cmvfuse.report`, from a file to the counts."""

import json
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import cmvfuse
from cmvfuse.cli import app

ROWS = pd.DataFrame(
    {
        "Body": ["The pizza was delicious, but the service was slow.", "Rude waiter.", None] * 2,
        "date": pd.to_datetime(["2024-01-05", "2024-03-20", "2024-01-09"] * 2),
        "slashed": ["01/05/2024", "03/02/2024", ""] * 2,
    }
)


@pytest.fixture(autouse=True)
def _in_a_folder_of_reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("a.csv", index=False)
    ROWS.to_excel("b.xlsx", index=False)


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.slow
def test_the_command_and_python_count_what_predict_prints(monkeypatch):
    predictor = cmvfuse.load()
    monkeypatch.setattr(cmvfuse, "load", lambda *_, **__: predictor)
    options = "a.csv b.xlsx --themes food,service,parking"
    counts = Counter(
        kind
        for line in map(json.loads, command(f"predict {options}").stdout.splitlines())
        for kind in {
            (each["theme"], each["polarity"])
            for each in line["aspects"] + [o for o in line["opinions"] if o["aspect"] is None]
        }
    )
    assert counts["food", "positive"] == 4

    done = command(f"report {options} --by file --by date -o r.html -o r.xlsx")
    assert "12 reviews. Gave a verdict: 8. Gave nothing: 4." in done.stderr
    assert "<title>a.csv and 1 more" in Path("r.html").read_text()
    book = openpyxl.load_workbook("r.xlsx")
    summary = {row[0]: row[2:4] for row in book["Summary"].values}
    for theme in ("food", "service", "parking"):
        assert summary[theme] == (counts[theme, "negative"], counts[theme, "positive"])
    assert ("b.xlsx", 6) in [row[:2] for row in book["By file"].values]
    assert ("18 Mar 2024", 4) in [row[:2] for row in book["By date"].values]

    themes = ["food", "service", "parking"]
    for given in (ROWS, "b.xlsx", predictor.predict(ROWS)):
        rows = cmvfuse.report(given, "r.html", by="date", themes=themes)
        assert {row["theme"]: (2 * row["negative"], 2 * row["positive"]) for row in rows} == {
            theme: summary[theme] for theme in themes
        }
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.xlsx", "r.html", "r.xlsx"]


@pytest.mark.parametrize(
    ("texts", "options", "problem"),
    [
        ("a.csv", {"output": "r.pdf"}, "ends in .html or .xlsx"),
        ("b.xlsx", {"output": "b.xlsx"}, "is the input"),
        ("a.csv", {"by": "shop"}, 'no column "shop"'),
        ("a.csv", {"by": "slashed"}, "--dates day-first"),
        ("a.csv", {"dates": "british"}, "an order of dates"),
        ("a.csv", {"by": "date", "period": "hour"}, "a period"),
        ("missing.csv", {}, "missing.csv"),
    ],
)
def test_a_mistake_is_refused_before_the_model_loads(texts, options, problem, monkeypatch):
    monkeypatch.setattr(cmvfuse, "load", pytest.fail)
    Path("r.html").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    options = {"output": "r.html"} | options
    with pytest.raises(cmvfuse.CmvfuseError, match=problem):
        cmvfuse.report(texts, **options)
    with pytest.raises(cmvfuse.CmvfuseError, match=problem):
        command(f"report {texts} " + " ".join(f"--{key} {value}" for key, value in options.items()))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "wrong",
    [{"texts": []}, {"texts": 5}, {"output": None}, {"output": []}, {"by": 3}, {"model": 3}],
)
def test_wrong_arguments_raise_our_error(wrong):
    with pytest.raises(cmvfuse.CmvfuseError):
        cmvfuse.report(**{"texts": ROWS, "output": "r.html"} | wrong)
