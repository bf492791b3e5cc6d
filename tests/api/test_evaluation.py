"""`evaluate`, as a command and from Python."""

import json

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import cmvfuse
from cmvfuse.cli.evaluate import evaluate
from cmvfuse.formats.records import POLARITIES
from cmvfuse.model.evaluation.intervals import interval, resampled_scores
from cmvfuse.pipeline import analysis
from cmvfuse.system.files import read_json

TEST = "data/datasets/sample/test.jsonl"


def test_a_file_gets_the_scores_of_the_stage(tiny_project, tiny_trained, monkeypatch, capsys):
    monkeypatch.setattr(analysis, "_LARGEST_CHUNK", 300)
    evaluate(tiny_project / TEST, [str(tiny_trained)], as_json=True)
    scores = json.loads(capsys.readouterr().out)
    assert [scores] == cmvfuse.evaluate(tiny_project / TEST, tiny_trained)
    expected = read_json(tiny_project / "metrics.json")["test"]
    assert scores["classes"] == expected.pop("classes")
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-4)

    lines = (tiny_project / "reports/predictions/test.jsonl").read_text().splitlines()
    lines = list(map(json.loads, lines))
    labels, answers = ([line[key] for line in lines] for key in ("label", "polarity"))
    counts = [list(row.values()) for row in scores["confusion"].values()]
    assert counts == confusion_matrix(labels, answers, labels=POLARITIES).tolist()
    worst = min(lines, key=lambda line: line["probabilities"][line["label"]])
    assert (scores["mistakes"][0]["id"], scores["mistakes"][0]["term"]) == (
        worst["id"],
        worst["term"],
    )


def test_models_stand_side_by_side_on_one_parse(tiny_project, tiny_trained, capsys, monkeypatch):
    parsed, add_views = [], analysis.Analyzer.add_views
    monkeypatch.setattr(
        analysis.Analyzer, "add_views", lambda *given: parsed.append(1) or add_views(*given)
    )
    evaluate(tiny_project / TEST, [str(tiny_trained)] * 2)
    report = capsys.readouterr().out
    assert "+0.0 (+0.0 to +0.0)" in report
    f1 = read_json(tiny_project / "metrics.json")["test"]["classes"]["neutral"]["f1"]
    assert f"F1 of neutral {100 * f1:.1f} {100 * f1:.1f}" in " ".join(report.split())
    assert len(parsed) == 1
    assert report.count("your labels down") == report.count("surest mistakes") == 2


def test_rows_may_have_their_own_labels_but_need_some(tiny_trained):
    rows = [{"text": "Cold soup.", "aspect": "soup", "mark": 0}]
    with pytest.raises(cmvfuse.CmvfuseError, match="no aspect has a label"):
        cmvfuse.evaluate(rows, tiny_trained)
    (scores,) = cmvfuse.evaluate(
        rows, tiny_trained, columns={"polarity": "mark"}, labels={0: "negative"}
    )
    assert list(scores["classes"]) == ["negative"]


def test_wrong_arguments_are_the_users_mistakes(tiny_trained):
    with pytest.raises(cmvfuse.CmvfuseError, match="no model to score"):
        cmvfuse.evaluate([], [])
    with pytest.raises(cmvfuse.CmvfuseError, match="no device 'gpu'"):
        cmvfuse.load(tiny_trained, device="gpu")
    with pytest.raises(cmvfuse.CmvfuseError, match="`folder` is 3"):
        cmvfuse.open_shards("train", 3)


def test_the_interval_counts_texts_and_not_their_aspects():
    confusions = np.zeros((400, 3, 3), int)
    confusions[:320, 0, 0] = confusions[320:, 0, 1] = 5
    margin = 1.96 * np.sqrt(0.8 * 0.2 / 400)
    drawn = resampled_scores(confusions)
    assert interval(drawn["accuracy"]) == pytest.approx([0.8 - margin, 0.8 + margin], abs=0.006)
    assert drawn["macro_f1"] == pytest.approx(2 * drawn["accuracy"] / (1 + drawn["accuracy"]))
