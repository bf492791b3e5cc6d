"""What a release stored must open, whole, in every later one."""

from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.formats.shards import open_split
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.system.files import read_json

STORED = Path(__file__).with_name("stored")
pytestmark = pytest.mark.parametrize("version", [1, 2])


def test_a_stored_model_still_gives_its_answers_on_stored_shards(version):
    table = open_split(STORED / f"shards/{version}", "train")
    predicted = predict_aspects(load_model(STORED / f"model/{version}"), table, extract=False)
    expected = read_json(STORED / "model/answers.json")
    for aspect, (term, chances) in zip(predicted.given, expected, strict=True):
        assert (aspect["term"], aspect["probabilities"]) == (term, pytest.approx(chances, abs=1e-4))


def test_shards_open_with_datasets_and_with_plain_pyarrow(version):
    from datasets import Dataset

    shard = STORED / f"shards/{version}/train/00000.arrow"
    rows = pa.ipc.open_stream(pa.memory_map(str(shard))).read_all().to_pylist()
    assert len(rows) == 6
    assert list(Dataset.from_file(str(shard))) == rows
