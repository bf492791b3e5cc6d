import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.errors import StorageError
from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.checksums import CHECKSUMS
from tests import tiny
from tests.conftest import ROOT

OLD_SHARD = ROOT / "tests/stored/shards/1/train/00000.arrow"


@pytest.fixture
def features(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "ROWS_PER_SHARD", 8)
    return tiny.write_features(tmp_path) / layout.FEATURES


@pytest.mark.parametrize(
    "name", ["test/00000.arrow", "test/00001.arrow", "knowledge_table/vectors.npy", CHECKSUMS]
)
@pytest.mark.parametrize("harm", [Path.unlink, tiny.zero_a_block])
def test_a_missing_or_damaged_file_is_named(features, name, harm):
    harm(features / name)
    with pytest.raises(StorageError, match=name):
        shards.list_splits(features)


def test_a_missing_split_is_not_passed_over(features):
    shutil.rmtree(features / "test")
    with pytest.raises(StorageError, match=r"test/00000\.arrow is missing"):
        shards.list_splits(features)


def test_what_datasets_leaves_beside_a_shard_is_not_read(features):
    from datasets import Dataset

    before = shards.open_split(features, "test")
    Dataset.from_file(str(features / "test/00000.arrow")).map(lambda row: {"id": 0})
    assert any(features.glob("test/cache-*.arrow"))
    assert shards.open_split(features, "test").equals(before)


def test_format_1_is_checked_as_far_as_it_can_be(tmp_path):
    (tmp_path / "train").mkdir()
    shutil.copy(OLD_SHARD, tmp_path / "train/00001.arrow")
    with pytest.raises(StorageError, match=r"00000\.arrow is missing"):
        shards.open_split(tmp_path, "train")
    refused = 0
    for tenth in range(9):
        tiny.zero_a_block(path := Path(shutil.copy(OLD_SHARD, tmp_path / "0.arrow")), tenth / 10)
        try:
            shards.read_shard(path).validate(full=True)  # Or using it could crash the process.
        except StorageError:
            refused += 1
    assert refused


def test_a_newer_or_half_written_shard_is_refused(tmp_path, monkeypatch):
    whole = OLD_SHARD.read_bytes()
    for size in range(0, len(whole) - 8, 8):  # The last 8 bytes only mark the end.
        (tmp_path / "half.arrow").write_bytes(whole[:size])
        with pytest.raises(StorageError, match="cannot be read"):
            shards.read_shard(tmp_path / "half.arrow")
    with monkeypatch.context() as patch:
        patch.setattr(shards, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)
        shards.write_shard(tmp_path / "newer.arrow", shards.read_shard(OLD_SHARD), {})
    with pytest.raises(StorageError, match="upgrade cmvfuse"):
        shards.read_shard(tmp_path / "newer.arrow")


def test_stages_made_from_other_sentences_are_not_joined(tmp_path):
    for folder, identity in (("a", "old"), ("b", "new")):
        table, provenance = pa.table({"id": [0, 1]}), {"ingest": {"identity": identity}}
        shards.write_shard(tmp_path / folder / "0.arrow", table, provenance)
    with pytest.raises(StorageError, match="other sentences"):
        shards.read_joined([tmp_path / "a", tmp_path / "b"], Path("0.arrow"))
