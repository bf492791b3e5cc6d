import gzip
import pickle
from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.errors import ModelError, StorageError
from cmvfuse.formats import layout, schema, shards
from cmvfuse.pipeline.amr.alignment.aligner import MAX_WORDS
from cmvfuse.pipeline.amr.alignment.graph import MAX_NODES
from cmvfuse.pipeline.amr.alignment.model import FILE_NAME, AlignerModel, Counts
from cmvfuse.pipeline.amr.alignment.stage import make_task
from cmvfuse.pipeline.amr.columns import AMR_COLUMNS
from cmvfuse.pipeline.runner.parsing import LoadedTask
from cmvfuse.pipeline.runner.stage import run_view_stage
from cmvfuse.settings import Settings
from cmvfuse.settings.pipeline import AlignerSettings
from cmvfuse.system.files import read_json
from tests.tiny import write_shards

EDGES = [{"source": 1, "role": ":mod", "target": 0}]


def row(amr=None, amr_edges=None, words=("good", "food")):
    return {"words": list(words), "amr": amr, "amr_edges": amr_edges}


def test_rows_with_edges_or_with_nothing_pass_without_the_model(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a model")
    task = make_task(AlignerSettings(path=tmp_path))
    loaded = LoadedTask(task)
    results = loaded.apply([row(amr_edges=EDGES), row("(f / food)", []), row()])
    assert [(result["amr"], result["amr_edges"]) for result in results] == [
        (None, EDGES),
        ("(f / food)", []),
        (None, None),
    ]
    assert loaded.failed == 0
    with pytest.raises(ModelError, match="is not an aligner"):
        task.load(None)([row("(f / food)")])


@pytest.mark.parametrize(
    "bad",
    [
        row("(f / food"),
        row(""),
        row("(a / b :mod " * 5000 + "c" + ")" * 5000),
        row("(a / and" + " :op1 1" * MAX_NODES + ")"),
        row("(f / food)", words=["food"] * (MAX_WORDS + 1)),
    ],
)
def test_a_broken_or_oversized_row_fails_alone(bad):
    parser = pickle.loads(pickle.dumps(make_task(AlignerSettings()).load))(None)
    failed, aligned = parser([bad, row("(f / food :mod (g / good))")])
    assert failed is None
    assert aligned["amr_edges"] == EDGES


def test_a_users_model_is_used_and_changes_the_identity(tmp_path):
    AlignerModel(Counts(concepts={"the": {"zebra": 50}}), {}).save(tmp_path)
    own, bundled = make_task(AlignerSettings(path=tmp_path)), make_task(AlignerSettings())
    rows = [row("(f / food :mod (z / zebra))", words=["the", "food"])]
    assert own.load(None)(rows)[0]["amr_edges"] == EDGES
    assert bundled.load(None)(rows)[0]["amr_edges"] == []
    assert own.identity != bundled.identity


def test_a_missing_or_newer_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match=r"align_amr\.path"):
        make_task(AlignerSettings(path=tmp_path))
    (tmp_path / FILE_NAME).write_bytes(gzip.compress(b'{"format_version": 99}'))
    with pytest.raises(StorageError, match="upgrade"):
        AlignerModel.load(tmp_path)


def test_the_stage_counts_unaligned_nodes_also_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        row("(f / food :mod (g / good) :mod (z / zebra))"),
        row("(f / food :mod (t / tasty))"),
        row(amr_edges=EDGES),
        row(),
    ]
    rows = [content | {"id": number} for number, content in enumerate(rows)]
    write_shards(layout.SENTENCES, "train", rows, schema.SENTENCES, {})
    write_shards(layout.AMR, "train", rows, pa.schema([schema.ID, *AMR_COLUMNS]), {})
    for _ in range(2):
        run_view_stage("align_amr", Settings())
        table = shards.open_split(layout.ALIGNMENT, "train")
        assert table["amr_edges"].to_pylist() == [EDGES, EDGES, EDGES, None]
        report = read_json(Path("reports/align_amr.json"))
        expected = {"failed": 0, "nodes": 5, "guessed_nodes": 1, "unaligned_nodes": 1}
        assert report.items() >= expected.items()

    run_view_stage("align_amr", Settings(views={"amr": False}))
    table = shards.open_split(layout.ALIGNMENT, "train")
    assert table["amr_edges"].null_count == len(rows)
