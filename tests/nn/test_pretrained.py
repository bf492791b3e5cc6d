"""Loading from a hub on loopback, into an empty cache."""

import shutil
from pathlib import Path

import pytest
import torch
import yaml
from huggingface_hub import constants, hf_hub_download
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel

from cmvfuse.errors import ModelError
from cmvfuse.formats import layout
from cmvfuse.nn.hub import PINNED, model_folder, with_revision
from cmvfuse.nn.pretrained import load_tokenizer, load_transformer
from cmvfuse.project import recipes
from cmvfuse.settings import Settings
from cmvfuse.system.files import read_json
from tests import tiny

NAME = "someone/tiny"
WEIGHT = "embeddings.word_embeddings.weight"


@pytest.fixture
def commit(hub, tiny_encoder):
    return hub.publish(NAME, tiny_encoder)


def assert_loads_whole(name, original):
    model, tokenizer = load_transformer(AutoModel, name), load_tokenizer(name)
    assert tokenizer.tokenize("great soup") == ["great", "soup"]
    assert model.get_parameter(WEIGHT).equal(load_file(original / "model.safetensors")[WEIGHT])


def test_the_first_load_downloads_all_and_later_ones_ask_nothing(hub, commit, tiny_encoder):
    assert_loads_whole(NAME, tiny_encoder)
    hub.requests.clear()
    assert_loads_whole(NAME, tiny_encoder)
    assert hub.requests == []


def test_a_timeout_of_years_still_downloads(commit, tiny_encoder, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    assert_loads_whole(NAME, tiny_encoder)


def test_a_cache_with_only_the_config_and_weights_is_completed(commit, tiny_encoder):
    for file in ("config.json", "model.safetensors"):
        hf_hub_download(NAME, file)
    assert_loads_whole(NAME, tiny_encoder)


def test_a_whole_cache_that_another_program_filled_serves_offline(
    commit, tiny_encoder, monkeypatch
):
    for file in tiny_encoder.iterdir():
        hf_hub_download(NAME, file.name)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert_loads_whole(NAME, tiny_encoder)


def test_a_half_filled_cache_is_refused_offline(commit, monkeypatch):
    hf_hub_download(NAME, "config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="no vocabulary"):
        load_tokenizer(NAME)


@pytest.mark.parametrize("file", ["tokenizer.json", "tokenizer_config.json", "model.safetensors"])
def test_a_broken_download_is_refused_and_then_finished(hub, commit, tiny_encoder, file):
    hub.withheld.add(file)
    with pytest.raises(ModelError, match=f"hf download {NAME} --revision {commit}"):
        assert_loads_whole(NAME, tiny_encoder)
    hub.withheld.clear()
    assert_loads_whole(NAME, tiny_encoder)


def test_damaged_weights_in_the_cache_are_downloaded_again(commit, tiny_encoder):
    with Path(hf_hub_download(NAME, "model.safetensors")).open("r+b") as file:
        file.seek(-30_000, 2)
        file.write(bytes(30_000))
    assert_loads_whole(NAME, tiny_encoder)
    healed = model_folder(NAME, weights=True) / "model.safetensors"
    assert healed.read_bytes() == (tiny_encoder / "model.safetensors").read_bytes()


def test_pickled_weights_are_fetched_only_where_there_are_no_others(hub, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "both")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    hub.publish(NAME, folder)
    assert not (model_folder(NAME, weights=True) / "pytorch_model.bin").exists()
    (folder / "model.safetensors").unlink()
    hub.publish("someone/old", folder)
    assert_loads_whole("someone/old", tiny_encoder)


def test_a_pinned_or_recorded_revision_outlasts_a_new_commit(
    hub, commit, tiny_encoder, tmp_path, monkeypatch
):
    newer = hub.publish(NAME, tiny.save_encoder(tmp_path, "distilbert"))
    assert with_revision(NAME) == f"{NAME}@{newer}"
    assert_loads_whole(f"{NAME}@{commit}", tiny_encoder)
    monkeypatch.setitem(PINNED, NAME, commit)
    assert_loads_whole(NAME, tiny_encoder)


def test_every_encoder_that_ships_or_that_a_recipe_names_is_pinned():
    named = yaml.safe_load(Path(recipes.__file__).with_name("recipes.yaml").read_bytes())
    names = {recipe.get("network.encoder", Settings().network.encoder) for recipe in named.values()}
    for card in map(read_json, layout.BUNDLED.glob("*/parser.json")):
        names.add(card.get("encoder") or card["base"])
    for folder in layout.READY_MODELS.values():
        names.add(read_json(folder / "model.json")["settings"]["network"]["encoder"])
    bare = {f"{name}@{commit}": name for name, commit in PINNED.items()}
    assert {bare.get(name, name) for name in names} == PINNED.keys()


@pytest.mark.parametrize("kind", ["bert", "roberta", "t5", "xlm-roberta", "albert", "deberta-v2"])
def test_a_folder_without_a_tokenizer_is_refused(tmp_path, kind):
    AutoConfig.for_model(kind).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="no vocabulary"):
        load_tokenizer(str(tmp_path))


def test_a_folder_that_lacks_weights_is_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
    tensors = load_file(tiny_encoder / "model.safetensors")
    save_file({k: v for k, v in tensors.items() if k != WEIGHT}, folder / "model.safetensors")
    with pytest.raises(ModelError, match=f"lacks weights, such as {WEIGHT}"):
        load_transformer(AutoModel, str(folder))
