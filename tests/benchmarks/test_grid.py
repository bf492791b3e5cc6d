import numpy as np
import pytest

from benchmarks.grid import __main__ as grid
from benchmarks.grid import ledger, report, summaries
from benchmarks.grid.cells import read_cells
from benchmarks.grid.shards_only import train_from_shards
from cmvfuse.formats import layout
from tests import tiny
from tests.conftest import ROOT


def test_the_interval_is_that_of_paired_differences():
    random = np.random.default_rng(0)
    first = random.random(2000) < 0.8
    second = first ^ (random.random(2000) < 0.05)
    differences = first.astype(int) - second
    margin = 1.96 * differences.std() / np.sqrt(2000)
    gain, low, high = summaries.paired_interval(
        *(np.stack([right, np.ones(2000)])[None] for right in (first, second))
    )
    assert gain == pytest.approx(differences.mean())
    assert (low, high) == pytest.approx((gain - margin, gain + margin), abs=0.001)


def test_the_docs_tables_are_those_of_the_recorded_runs():
    runs = report.Runs(ledger.read_entries(ROOT / ledger.RESULTS))
    text = (ROOT / report.PAGE).read_text()
    assert "<!-- table:" in text
    assert report.with_tables(text, runs) == text


def test_each_run_s_answers_add_up_to_its_score():
    entries = ledger.read_entries(ROOT / ledger.RESULTS)
    held_out = [entry for entry in entries if entry["protocol"] == "held-out"]
    shares = [ledger.right_answers(entry).mean() for entry in held_out]
    scores = [float(entry["robustness"] or entry["accuracy"]) for entry in held_out]
    assert any(entry["robustness"] for entry in held_out)
    assert shares == pytest.approx(scores, abs=1e-4)
    counted = [entry for entry in entries if entry["triplet_f1"]]
    shares = [np.divide(*ledger.triplet_counts(entry).sum(axis=1)) for entry in counted]
    assert counted
    assert shares == pytest.approx([float(entry["triplet_f1"]) for entry in counted], abs=1e-4)


def test_ablations_are_distinct_settings_on_the_same_shards():
    cells = read_cells(["ablations"])
    assert len({cell.settings().model_dump_json() for cell in cells}) == len(cells) == 14 * 3
    assert len({cell.shards for cell in cells}) == 1


def test_a_run_adds_both_protocols_and_is_skipped_until_its_recipe_changes(
    tmp_path, monkeypatch, tiny_encoder
):
    monkeypatch.chdir(tmp_path)
    changes = f"{{network.encoder: {tiny_encoder}, train.epochs: 2, train.watch_test: true}}"
    grids = tmp_path / "grids.yaml"
    grids.write_text(f"t: [{{recipe: quick, datasets: [sample], seeds: 2, changes: {changes}}}]")
    first, second = read_cells([], grids)
    first.shards.parent.mkdir(parents=True)
    (tiny.write_features(tmp_path) / layout.FEATURES).rename(first.shards)
    assert train_from_shards(first, ledger.RESULTS, "abc")
    held_out, best = ledger.read_entries()
    assert (held_out["protocol"], best["protocol"]) == ("held-out", "best-on-test")
    assert ledger.right_answers(held_out).mean() == pytest.approx(
        float(held_out["accuracy"]), abs=1e-4
    )
    assert grid._undone(None, grids, ledger.RESULTS) == [second]

    grids.write_text(grids.read_text().replace("epochs: 2", "epochs: 1"))
    changed, _ = undone = read_cells([], grids)
    assert grid._undone(None, grids, ledger.RESULTS) == undone
    assert train_from_shards(changed, ledger.RESULTS, "def")
    assert [entry["epochs"] for entry in ledger.read_entries()] == ["1", "1"]
