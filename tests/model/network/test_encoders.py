"""Many architectures, tiny and random, through training, saving, loading and prediction."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.formats import layout
from cmvfuse.model.folder import load_model
from cmvfuse.model.network.encoder import BF16_ENCODERS
from cmvfuse.model.prediction.inference import infer, ready_to_predict
from cmvfuse.model.training import stage as train
from cmvfuse.nn import prepacking
from cmvfuse.system.files import write_json
from tests import tiny

RELATIVE = {"relative_attention": True, "pos_att_type": ["c2p", "p2c"]}
SIZES = {
    "albert": {"embedding_size": 8},
    "convbert": {"embedding_size": 16},
    "deberta": RELATIVE,
    "deberta-v2": RELATIVE | {"position_buckets": 8, "share_att_key": True, "conv_kernel_size": 3},
    "distilbert": {"hidden_dim": 32},
    "longformer": {"attention_window": 4},
    "mobilebert": {"embedding_size": 8, "intra_bottleneck_size": 8},
    "squeezebert": {"embedding_size": 16},
    "t5": {"d_ff": 32, "d_kv": 8},
    "xlnet": {"d_inner": 32, "d_head": 8},
}
IN_FP32 = ("convbert", "deberta", "fnet", "gpt2", "roformer", "squeezebert", "xlm", "xlnet")
WAYS = {
    "whole": {},
    "frozen": {"train__frozen_layers": 1},
    "adapter": {"network__adapter_rank": 2, "train__frozen_layers": 1, "train__store": "adapter"},
}


@pytest.fixture(autouse=True)
def _on_the_cpu(monkeypatch):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")


def encoder_of(root, kind, **changes):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 32, "vocab_size": 80, "pad_token_id": 0}
    config = AutoConfig.for_model(kind, **sizes | SIZES.get(kind, {}) | changes)
    AutoModel.from_config(config).save_pretrained(tiny.save_encoder(root / "encoder"))
    return root / "encoder"


def trained(root, encoder, lengths=(3, 5, 3, 5), **changes):
    tiny.write_features(root, train=tiny.random_sentences(lengths))
    train.run(tiny.tiny_settings(encoder, train__epochs=1, **changes), root)
    return root / layout.TRAINED


def logits(model):
    return infer(model, model.read(tiny.features(tiny.random_sentences([3, 9])))).logits


@pytest.mark.parametrize("kind", [*BF16_ENCODERS, *IN_FP32])
def test_what_is_trained_in_bf16_is_what_predicts(tmp_path, monkeypatch, kind):
    encoder, save, before = encoder_of(tmp_path, kind), train.save_model, []

    def answer_and_save(model, folder):
        save(model, folder)
        model.network.float()
        before.append(logits(model))

    monkeypatch.setattr(train, "save_model", answer_and_save)
    for changes in WAYS.values():
        model = load_model(trained(tmp_path, encoder, train__precision="bf16", **changes))
        np.testing.assert_allclose(logits(model), before[-1], atol=0.01, equal_nan=False)
        np.testing.assert_allclose(logits(ready_to_predict(model, "cpu")), before[-1], atol=0.05)
        rounded = model.network.encoder.pretrained.dtype == torch.bfloat16
        assert rounded == (kind in BF16_ENCODERS and prepacking.can_pack(model.device))


@pytest.mark.parametrize(
    ("kind", "frozen", "learning"),
    [
        (
            "albert",
            ["embeddings.word_embeddings"],
            ["encoder.albert_layer_groups.0.albert_layers.0.ffn"],
        ),
        ("xlm", ["attentions.0.q_lin", "ffns.0.lin1"], ["attentions.1.q_lin", "ffns.1.lin1"]),
    ],
)
def test_frozen_layers_where_layers_are_not_one_list(tmp_path, kind, frozen, learning):
    encoder = encoder_of(tmp_path, kind)
    before = load_file(encoder / "model.safetensors")
    after = load_model(trained(tmp_path, encoder, **WAYS["frozen"])).network.encoder.pretrained
    names = [f"{name}.weight" for name in frozen + learning]
    assert [name for name in names if after.get_parameter(name).equal(before[name])] == [
        f"{name}.weight" for name in frozen
    ]
    with pytest.raises(SettingsError, match="has 2 layers"):
        trained(tmp_path, encoder, train__frozen_layers=2)


def test_a_long_text_fits_an_encoder_with_fewer_positions_than_its_tokenizer_says(tmp_path):
    encoder = encoder_of(tmp_path, "roberta", max_position_embeddings=34)
    assert load_model(trained(tmp_path, encoder, lengths=[80])).tokenizer.limit == 32


@pytest.mark.parametrize(
    ("kind", "changes", "problem"),
    [
        ("t5", {}, "with a decoder"),
        ("vit", {}, "cannot encode"),
        ("bert", {"vocab_size": 20}, "cannot encode"),
        ("resnet", {"hidden_sizes": [8], "depths": [1]}, "text encoder"),
    ],
)
def test_a_model_that_cannot_work_gets_one_message(tmp_path, kind, changes, problem):
    with pytest.raises(ModelError, match=problem) as caught:
        trained(tmp_path, encoder_of(tmp_path, kind, **changes))
    assert "network.encoder" in caught.value.fix


def test_an_encoder_with_code_of_its_own_is_refused_without_a_prompt(tmp_path, monkeypatch):
    encoder, asked = tiny.save_encoder(tmp_path / "encoder"), []
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    write_json(encoder / "config.json", {"model_type": "own", "auto_map": classes})
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt) or "n")
    with pytest.raises(ModelError, match="custom code"):
        trained(tmp_path, encoder)
    assert asked == []
