"""The commands of docs/corrections.md, with the small model and in this process, for speed."""

import csv
import json
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

import cmvfuse
from cmvfuse.cli import app
from cmvfuse.cli.stage import STAGES, stage
from tests.conftest import ROOT

MODEL = "small"
PAGE = (ROOT / "docs/corrections.md").read_text(encoding="utf-8")
PREDICT, RETRAIN, COMPARE = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
SAMPLE = ROOT / "data/datasets/sample"


def type_in(commands, monkeypatch):
    printed = ""
    for command in re.split(r"\n| && ", commands.strip().replace("ready", MODEL)):
        match shlex.split(command):
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["dvc", "repro"]:
                for name in STAGES:
                    stage(name)
            case ["cmvfuse", *arguments]:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed += result.stdout
            case other:
                subprocess.run(other, check=True)
    return printed


def reviews_of(split):
    return list(map(json.loads, (SAMPLE / f"{split}.jsonl").read_text("utf-8").splitlines()))


def write_rows(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def correct_sheet(reviews):
    """Keep 60 rows, with the sample's verdicts. None is neutral, and no opinion is unnamed."""
    truth = {(r["text"], a["term"]): a["polarity"] for r in reviews for a in r["aspects"]}
    with Path("checked.csv").open(newline="", encoding="utf-8") as file:
        rows = [r | {"polarity": truth.get((r["text"], r["aspect"]))} for r in csv.DictReader(file)]
    rows = [row for row in rows if row["polarity"] in ("negative", "positive")][:60]
    assert len(rows) == 60
    write_rows("checked.csv", rows)


def found_by(model, reviews):
    counts = Counter()
    for prediction in cmvfuse.load(model).predict([review["text"] for review in reviews]):
        counts["aspects"] += len(prediction.aspects)
        counts.update("unnamed" if each.aspect is None else "named" for each in prediction.opinions)
    return counts


@pytest.mark.slow
def test_sixty_corrected_rows_keep_what_the_model_knew(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews, held_out = reviews_of("train")[:90], reviews_of("test")
    write_rows("reviews.csv", [{"text": review["text"]} for review in reviews])
    type_in(f"{PREDICT.strip()} --model {MODEL}", monkeypatch)
    correct_sheet(reviews)
    write_rows("held_out.csv", [{"text": r["text"]} | a for r in held_out for a in r["aspects"]])
    type_in(RETRAIN, monkeypatch)
    lines = type_in(f"{COMPARE.strip()} --json", monkeypatch).splitlines()

    before, after = map(json.loads, lines)
    assert sum(path.stat().st_size for path in Path("trained").rglob("*")) < 25e6
    assert after["accuracy"] > before["accuracy"] - 0.03
    assert after["classes"]["neutral"]["f1"] > 0.85 * before["classes"]["neutral"]["f1"] > 0
    assert after["span_f1"] > 0.9 * before["span_f1"]
    unnamed = ["Broke after a week.", "Never again.", "Works well so far.", "Way overpriced."]
    others = [*held_out[:40], *({"text": text} for text in unnamed)]
    knew, knows = (found_by(model, others) for model in (MODEL, "trained"))
    for kind in ("aspects", "named", "unnamed"):
        assert knows[kind] >= 0.7 * knew[kind] > 0
