"""A model folder is whole and the one that was trained, or it does not load."""

import shutil

import pytest
from safetensors.torch import load_file, save_file
from transformers import BertTokenizer

from cmvfuse.errors import ModelError, StorageError
from cmvfuse.formats import layout, roles
from cmvfuse.formats.checksums import CHECKSUMS
from cmvfuse.formats.shards import open_split
from cmvfuse.model import folder as model_folder
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.training import stage as train
from cmvfuse.system.files import read_json, write_json
from tests import tiny
from tests.conftest import ROOT

STORED = ROOT / "tests/stored"
ADAPTER = {"train__store": "adapter", "train__epochs": 1, "network__adapter_rank": 2}


def copy_of(version, tmp_path):
    return shutil.copytree(STORED / f"model/{version}", tmp_path / "model")


def answers(folder):
    given = predict_aspects(
        load_model(folder), open_split(STORED / "shards/1", "train"), extract=False
    ).given
    return [aspect["probabilities"] for aspect in given]


def train_adapter(root, encoder, **changes):
    train.run(tiny.tiny_settings(encoder, **ADAPTER | changes), tiny.write_features(root))
    return root / layout.TRAINED


FILES = [path.relative_to(STORED / "model/1") for path in (STORED / "model/1").rglob("*.*")]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("file", sorted(FILES), ids=str)
def test_a_missing_file_is_refused(tmp_path, version, file):
    folder = copy_of(version, tmp_path)
    (folder / file).unlink()
    with pytest.raises(StorageError, match=file.name):
        load_model(folder)


@pytest.mark.parametrize("file", [*sorted(FILES), CHECKSUMS], ids=str)
def test_a_zeroed_block_is_refused(tmp_path, file):
    folder = copy_of(2, tmp_path)
    tiny.zero_a_block(folder / file)
    with pytest.raises(StorageError, match="is damaged"):
        load_model(folder)


def test_only_format_1_may_lack_its_list_and_a_newer_format_is_named(tmp_path):
    folder = copy_of(2, tmp_path)
    (folder / CHECKSUMS).unlink()
    with pytest.raises(StorageError, match=f"{CHECKSUMS} is missing"):
        load_model(folder)
    write_json(folder / "model.json", {"format_version": model_folder.FORMAT_VERSION + 1})
    with pytest.raises(StorageError, match="upgrade cmvfuse"):
        load_model(folder)


def test_a_model_trained_with_an_empty_tokenizer_is_refused(tmp_path):
    folder = copy_of(1, tmp_path)
    BertTokenizer().save_pretrained(folder / "encoder")
    with pytest.raises(ModelError, match=r"(?s)empty tokenizer.*retrain"):
        load_model(folder)


@pytest.mark.parametrize(
    ("changes", "lost"),
    [
        ({}, "classifier."),
        ({}, "encoder.pretrained.encoder.layer.0."),
        ({"train__frozen_layers": 1}, "encoder.pretrained.encoder.layer.1.output."),
        ({"network__adapter_rank": 0}, "encoder.pretrained.embeddings.word"),
        ({"network__adapter_rank": 0, "train__frozen_layers": 1}, "encoder.pretrained."),
        ({"train__store": "whole"}, "fusion."),
    ],
)
def test_weights_of_format_1_that_lack_tensors_are_refused(tmp_path, tiny_encoder, changes, lost):
    folder = train_adapter(tmp_path, tiny_encoder, **changes)
    (folder / CHECKSUMS).unlink()
    write_json(folder / "model.json", read_json(folder / "model.json") | {"format_version": 1})
    load_model(folder)
    tensors = load_file(folder / "model.safetensors")
    kept = {name: value.clone() for name, value in tensors.items() if not name.startswith(lost)}
    save_file(kept, folder / "model.safetensors")
    with pytest.raises(StorageError, match=lost):
        load_model(folder)


def test_an_adapter_keeps_to_the_commit_that_it_was_trained_over(hub, tiny_encoder, tmp_path):
    from huggingface_hub import snapshot_download

    commit = hub.publish("someone/tiny", tiny_encoder)
    folder = train_adapter(tmp_path, "someone/tiny")
    before = answers(folder)
    hub.publish("someone/tiny", tiny.save_encoder(tmp_path / "newer", "distilbert"))
    snapshot_download("someone/tiny")
    assert read_json(folder / "model.json")["encoder_revision"] == commit
    assert answers(folder) == before


def test_an_adapter_over_a_folder_that_has_changed_is_refused(tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    folder = train_adapter(tmp_path, encoder)
    tiny.zero_a_block(encoder / "model.safetensors")
    with pytest.raises(ModelError, match="has changed"):
        load_model(folder)


def test_a_new_role_changes_no_answer_and_weighs_as_an_unknown_one(
    tiny_encoder, tmp_path, monkeypatch
):
    folder = train_adapter(tmp_path, tiny_encoder)
    before = answers(folder)
    for module in (roles, model_folder):
        monkeypatch.setattr(module, "ROLES", (*module.ROLES, ":new"))
    assert answers(folder) == before
    weights = load_model(folder).network.role_weights.log_weights
    assert weights[:, -1].equal(weights[:, roles.UNKNOWN])
    assert weights[:, -1].all()
