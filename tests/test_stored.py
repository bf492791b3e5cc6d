"""What the first release stored must open, whole, in every later one."""

from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.errors import StorageError
from cmvfuse.formats import schema, shards
from cmvfuse.formats.shards import open_split
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.system.files import read_json

STORED = Path(__file__).with_name("stored")
SHARD = STORED / "shards/1/train/00000.arrow"


def test_a_stored_model_still_gives_its_answers_on_stored_shards():
    table = open_split(STORED / "shards/1", "train")
    predicted = predict_aspects(load_model(STORED / "model/1"), table, extract=False)
    expected = read_json(STORED / "model/1.json")
    for aspect, (term, chances) in zip(predicted.given, expected, strict=True):
        assert (aspect["term"], aspect["probabilities"]) == (term, pytest.approx(chances, abs=1e-4))


def test_shards_open_with_datasets_and_with_plain_pyarrow():
    from datasets import Dataset

    rows = pa.ipc.open_stream(pa.memory_map(str(SHARD))).read_all().to_pylist()
    assert len(rows) == 6
    assert list(Dataset.from_file(str(SHARD))) == rows


def test_a_newer_or_half_written_shard_is_refused(tmp_path, monkeypatch):
    whole = SHARD.read_bytes()
    for size in range(0, len(whole) - 8, 8):  # The last 8 bytes only mark the end.
        (tmp_path / "half.arrow").write_bytes(whole[:size])
        with pytest.raises(StorageError, match="cannot be read"):
            shards.read_shard(tmp_path / "half.arrow")
    with monkeypatch.context() as patch:
        patch.setattr(shards, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)
        shards.write_shard(tmp_path / "newer.arrow", shards.read_shard(SHARD), {})
    with pytest.raises(StorageError, match="upgrade cmvfuse"):
        shards.read_shard(tmp_path / "newer.arrow")


def test_stages_made_from_other_sentences_are_not_joined(tmp_path):
    for folder, identity in (("a", "old"), ("b", "new")):
        table, provenance = pa.table({"id": [0, 1]}), {"ingest": {"identity": identity}}
        shards.write_shard(tmp_path / folder / "0.arrow", table, provenance)
    with pytest.raises(StorageError, match="other sentences"):
        shards.read_joined([tmp_path / "a", tmp_path / "b"], Path("0.arrow"))
