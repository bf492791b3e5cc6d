"""`predict` over several files, on Ray, and after a run that was cut short."""

import json
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cmvfuse.api.journal import journal_beside
from cmvfuse.api.predictor import Predictor
from cmvfuse.cli import main
from cmvfuse.pipeline import analysis
from tests.conftest import ROOT

ROWS = [
    {"id": f"r{n}", "text": f"The room {n} was good. {'The battery was slow. ' * (n % 3)}"}
    | {"aspect": "room" if n % 2 else None}
    for n in range(40)
]


@pytest.fixture
def predict(tiny_trained, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(analysis, "_LARGEST_CHUNK", 200)
    pq.write_table(pa.Table.from_pylist(ROWS), "all.parquet")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["", "predict", "--model", str(tiny_trained), *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def asked(monkeypatch):
    """The ids that reach the model, which fails at the one in `asked.fatal`."""

    class Asked(list):
        fatal = None

    ids, predict_chunk = Asked(), Predictor.predict_chunk

    def watched(self, texts, *, extract):
        if any(text.id == ids.fatal for text in texts):
            raise KeyboardInterrupt
        ids.extend(text.id for text in texts)
        return predict_chunk(self, texts, extract=extract)

    monkeypatch.setattr(Predictor, "predict_chunk", watched)
    return ids


def verdicts(out):
    lines = map(json.loads, out.splitlines())
    return [(line["id"], [(a["term"], a["polarity"]) for a in line["aspects"]]) for line in lines]


def test_a_folder_and_several_files_read_as_one_file(predict, tmp_path):
    for shop, rows in (("a%20b", ROWS[:15]), ("c", ROWS[15:]), ("d", []), ("c/_temporary", ROWS)):
        (folder := tmp_path / "table" / f"shop={shop}").mkdir(parents=True)
        pq.write_table(pa.Table.from_pylist(rows), folder / "part-0.parquet")
    (tmp_path / "table" / "_SUCCESS").touch()
    (tmp_path / "more.csv").write_text("id,text,file\nlast,A good room.,mine\n")

    _, whole, _ = predict("all.parquet")
    status, out, _ = predict("table", "more.csv")
    assert (status, verdicts(out)[:-1]) == (0, verdicts(whole))
    first, *_, last = map(json.loads, out.splitlines())
    assert (first["shop"], first["file"]) == ("a b", "table/shop=a%20b/part-0.parquet")
    assert (last["file"], last["input_file"]) == ("more.csv", "mine")
    assert "would be lost" in predict("table", "-o", first["file"])[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["all.parquet", "absent.csv"], "absent.csv"),
        (["empty"], "without Parquet files"),
        (["all.parquet", "--engine", "spark"], "not an engine"),
        (["all.parquet", "--workers", "2"], "--engine ray"),
        (["all.parquet", "--model", "absent"], "not a model folder"),
    ],
)
def test_a_mistake_costs_no_prediction_and_leaves_no_file(
    predict, asked, tmp_path, arguments, message
):
    (tmp_path / "empty").mkdir()
    status, _, err = predict(*arguments, "-o", "out.csv")
    assert (status, asked, message in err) == (2, [], True)
    assert {path.name for path in tmp_path.iterdir()} == {"all.parquet", "empty"}


def test_a_run_that_was_cut_short_resumes_to_the_same_bytes(predict, asked, tmp_path):
    predict("all.parquet", "-o", "whole.csv")
    asked.clear()
    asked.fatal = "r25"
    assert predict("all.parquet", "-o", "out.csv")[0] == 130
    assert not (tmp_path / "out.csv").exists()
    # What SIGKILL leaves besides: half an entry, and half an output.
    with (tmp_path / ".out.csv.resume").open("a") as journal:
        journal.write('["0123",[[')
    (tmp_path / f".out.csv.{'0' * 32}.partial").touch()
    done, asked.fatal = len(asked), None

    assert f"Resuming: {done} texts" in predict("all.parquet", "-o", "out.csv")[2]
    assert (asked, done > 15) == ([row["id"] for row in ROWS], True)
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("changed", [["other.parquet"], ["all.parquet", "--no-extract"]])
def test_other_texts_or_options_are_answered_afresh(predict, asked, changed):
    pq.write_table(pa.Table.from_pylist([ROWS[1] | {"id": "r0"}, *ROWS[1:]]), "other.parquet")
    asked.fatal = "r25"
    predict("all.parquet", "-o", "out.csv")
    asked.clear()
    asked.fatal = None
    predict(*changed, "-o", "out.csv")
    assert len(asked) == len(ROWS)


def test_two_runs_do_not_share_an_output(predict, tmp_path):
    with journal_beside(tmp_path / "out.csv"):
        assert "another run is writing" in predict("all.parquet", "-o", "out.csv")[2]


@pytest.mark.slow
def test_ray_gives_the_same_bytes(predict, asked, tmp_path, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(ROOT / "src")]))
    assert predict("all.parquet", "-o", "ray.jsonl", "--engine", "ray", "--workers", "2")[0] == 0
    assert asked == []
    predict("all.parquet", "-o", "local.jsonl")
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
