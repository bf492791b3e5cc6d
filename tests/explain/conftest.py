import json

import pytest
import torch
from typer.testing import CliRunner

import cmvfuse
from cmvfuse.cli import app


@pytest.fixture(scope="module")
def predictor(tiny_trained):
    """The tiny model, with heads so sharp that its aspects and polarities vary."""
    predictor = cmvfuse.load(tiny_trained)
    generator = torch.Generator().manual_seed(0)
    for head in (predictor.model.network.classifier, predictor.model.network.tagger):
        head.weight.data.normal_(generator=generator)
    predictor.model.temperature = 1.5
    return predictor


@pytest.fixture
def command(predictor, monkeypatch):
    """Runs a command in this process, with the model that is loaded already."""
    monkeypatch.setattr(cmvfuse, "load", lambda *_, **__: predictor)
    return lambda *arguments, stdin=None: CliRunner().invoke(
        app, list(map(str, arguments)), input=stdin, catch_exceptions=False
    )


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(java_script_enabled=False, offline=True)


@pytest.fixture
def explained(command, tab, tmp_path):
    """Writes the page of these lines, and opens it."""

    def open_page(lines, *options, name="reviews.jsonl", width=1200):
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        done = command("explain", tmp_path / name, "-o", tmp_path / "report.html", *options)
        assert done.exit_code == 0, done.output
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    return open_page
