"""The speed benchmarks' jobs, on a tiny encoder and a few sentences."""

import json

import pytest

from benchmarks import precision
from benchmarks.speed import bench, ours, stock
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.project.recipes import recipe_settings
from tests.conftest import ROOT

SAMPLE = ROOT / "data/datasets/sample/test.jsonl"


def test_every_job_rates_us_against_the_baseline(tiny_encoder, tiny_trained, monkeypatch):
    texts = [text for text in read_texts(SAMPLE) if text.aspects][:8]
    tiny = {"network.encoder": str(tiny_encoder), "network.width": 16}
    monkeypatch.setattr(
        ours, "recipe_settings", lambda *named: recipe_settings(*named[:2], named[2] | tiny)
    )
    monkeypatch.setattr(stock, "ENCODER", str(tiny_encoder))
    monkeypatch.setattr(stock, "BATCH_SIZE", 2)
    monkeypatch.setattr(bench, "rest14", lambda _: texts)
    for name in ("_CPU_EVERY_BATCH", "_CPU_EVERY_TEXT", "_PAPER_EPOCHS"):
        monkeypatch.setattr(bench, name, 2)
    timed = bench.Bench([str(tiny_trained)], cpu_time=True)
    for job in ("prediction", "training", "whole_run"):
        getattr(timed, job)()
        baseline, *rows = timed.figures[job].values()
        assert rows
        for row in rows:
            ratio = row["aspects_per_second"] / baseline["aspects_per_second"]
            assert row["times_baseline"] == pytest.approx(ratio, abs=0.02)


def test_int8_moves_the_probabilities_a_little(tiny_trained, monkeypatch, capsys):
    monkeypatch.setenv("CMVFUSE_PRECISION", "")  # So that the benchmark's own setting is undone.
    precision.main([SAMPLE], str(tiny_trained), per_file=10)
    figures = json.loads(capsys.readouterr().out)
    assert figures["aspects"] >= 10
    assert figures["mean_shift_of_probability"] < 0.05
