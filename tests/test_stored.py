"""What a release stored must open, whole, in every later one."""

import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.formats import layout
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.formats.shards import open_split
from cmvfuse.model.evaluation import stage as evaluate
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.training import stage as train
from cmvfuse.system.files import read_json
from tests import tiny

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_model_still_gives_its_answers_on_stored_shards(version):
    table = open_split(STORED / f"shards/{version}", "train")
    predicted = predict_aspects(load_model(STORED / f"model/{version}"), table, extract=False)
    expected = read_json(STORED / "model/answers.json")
    for aspect, (term, chances) in zip(predicted.given, expected, strict=True):
        assert (aspect["term"], aspect["probabilities"]) == (term, pytest.approx(chances, abs=1e-4))


@pytest.mark.parametrize("version", [3, 4])
def test_a_stored_typed_model_still_gives_its_opinions(version):
    table = open_split(STORED / "shards/3", "train")
    model = load_model(STORED / f"model/{version}")
    assert model.settings.network.name_emoji == (version > 3)
    predicted = predict_aspects(model, table, extract=True)
    expected = read_json(STORED / "model/opinions.json")
    for opinion, (*link, probability) in zip(predicted.opinions_on_found, expected, strict=True):
        assert [opinion["term"], opinion["aspect"]["term"], opinion["polarity"]] == link
        assert opinion["probability"] == pytest.approx(probability, abs=1e-4)


@pytest.mark.parametrize("version", [1, 2])
def test_older_shards_train_and_score_todays_network(tmp_path, tiny_encoder, version):
    features = shutil.copytree(STORED / f"shards/{version}", tmp_path / layout.FEATURES)
    shutil.copytree(features / "train", features / "test")
    if version > 1:
        write_checksums(features)
    changes = {"network__reads": "sentence", "network__extract_aspects": True}
    for stage in (train, evaluate):
        stage.run(tiny.tiny_settings(tiny_encoder, **changes), tmp_path)
    scores = read_json(tmp_path / layout.METRICS)["test"]
    assert "span_f1" in scores and "triplet_f1" not in scores


@pytest.mark.parametrize("version", [1, 2, 3])
def test_shards_open_with_datasets_and_with_plain_pyarrow(version):
    from datasets import Dataset

    shard = STORED / f"shards/{version}/train/00000.arrow"
    rows = pa.ipc.open_stream(pa.memory_map(str(shard))).read_all().to_pylist()
    assert len(rows) == 6
    assert list(Dataset.from_file(str(shard))) == rows
