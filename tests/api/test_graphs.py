"""The parses and the matrices, from Python."""

import json

import pytest

import cmvfuse
from cmvfuse.cli.analyze import analyze
from tests import tiny
from tests.model.data.test_matrices import eq1, eq2, eq3


def test_analyze_gives_the_commands_lines(tmp_path, capsys):
    texts = ["The soup was cold. We left.", "Lovely room"]
    (tmp_path / "a.txt").write_text("\n".join(texts))
    analyze(tmp_path / "a.txt", amr_backend="direct")
    lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert cmvfuse.analyze(texts, amr_backend="direct") == lines
    assert [line["id"] for line in lines] == ["1", "1", "2"]


def test_shards_open_as_a_dataset_with_the_matrices_of_eq_1_to_3(tmp_path):
    rows = tiny.random_sentences([3, 9, 6])
    rows[1] |= dict.fromkeys(["heads", "relations", "constituents", "amr_edges"])
    folder = tiny.write_features(tmp_path, dev=rows) / "data/features"
    sentences = cmvfuse.open_shards("dev", folder, constituency_layers=2)
    for row, sentence in zip(rows, sentences, strict=True):
        assert (sentence["amr_matrix"] == eq1(row)).all()
        assert (sentence["dependency_matrix"] == eq2(row)).all()
        assert (sentence["constituency_matrix"] == eq3(row, 2)).all()
    assert (sentences[1:]["amr_matrix"][1] == eq1(rows[2])).all()
    assert list(sentences["words"]) == [row["words"] for row in rows]
    with pytest.raises(cmvfuse.CmvfuseError, match="name one of dev"):
        cmvfuse.open_shards("test", folder)
