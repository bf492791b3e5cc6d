import gzip
import json

import numpy as np
import pytest

from cmvfuse.errors import StorageError
from cmvfuse.formats.knowledge_table import KnowledgeTable, table_identity

TABLE = KnowledgeTable(["eat", "café"], np.array([[1, -127], [127, 0]], np.int8), {"ate": "eat"})


@pytest.mark.parametrize("table", [TABLE, KnowledgeTable([], np.zeros((0, 4), np.int8), {})])
def test_a_table_reads_back(table, tmp_path):
    table.save(tmp_path)
    loaded = KnowledgeTable.load(tmp_path)
    assert (loaded.words, loaded.forms) == (table.words, table.forms)
    np.testing.assert_array_equal(loaded.vectors, table.vectors, strict=True)


def test_identity_follows_the_content_alone(tmp_path):
    TABLE.save(tmp_path / "a")
    TABLE.save(tmp_path / "b")
    (tmp_path / "b" / "neighbour.txt").write_text("unrelated")
    KnowledgeTable(TABLE.words, -TABLE.vectors, TABLE.forms).save(tmp_path / "c")
    KnowledgeTable(TABLE.words, TABLE.vectors, {}).save(tmp_path / "d")
    a, b, c, d = (table_identity(tmp_path / name) for name in "abcd")
    assert a == b
    assert len({a, c, d}) == 3


@pytest.mark.parametrize("name", ["vectors.npy", "words.json.gz"])
def test_a_cut_or_missing_file_is_refused(name, tmp_path):
    TABLE.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-2])
    with pytest.raises(StorageError, match="cannot be read"):
        KnowledgeTable.load(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(StorageError, match=f"{name} is missing"):
        table_identity(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "words.json.gz").write_bytes(
        gzip.compress(json.dumps({"format_version": 99}).encode())
    )
    with pytest.raises(StorageError, match="format version 99"):
        KnowledgeTable.load(tmp_path)
