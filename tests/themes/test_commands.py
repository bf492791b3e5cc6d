"""Themes through `predict`, on the command line and in Python."""

import json

import pytest
from typer.testing import CliRunner

import cmvfuse
from cmvfuse.cli import app

TEXT, ASPECTS = "The pizza was cold and the waiter rude.", ["pizza", "waiter"]


@pytest.fixture(scope="module")
def predictor(tiny_trained):
    return cmvfuse.load(tiny_trained)


def test_the_command_and_python_give_the_same_themes(predictor, monkeypatch):
    monkeypatch.setattr(cmvfuse, "load", lambda *_, **__: predictor)
    arguments = ["predict", "--text", TEXT, "--aspect", "pizza", "--aspect", "waiter"]
    done = CliRunner().invoke(app, [*arguments, "--themes", "staff, food"], catch_exceptions=False)
    assert [each["theme"] for each in json.loads(done.stdout)["aspects"]] == ["food", "staff"]
    predictions = predictor.predict(TEXT, ASPECTS, themes=["staff", "food"])
    assert predictions.to_arrow()["theme"].to_pylist()[:2] == ["food", "staff"]
    assert "theme" not in predictor.predict(TEXT, ASPECTS).to_arrow().column_names
