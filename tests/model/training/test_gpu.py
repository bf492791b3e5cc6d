"""`pytest -m gpu tests/model` needs only the training dependencies, and no network."""

import pytest
import torch
from safetensors.torch import load_file

from cmvfuse.formats import layout
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.inference import infer, ready_to_predict
from cmvfuse.model.training import stage as train
from cmvfuse.model.training import step, trainer
from tests import tiny

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]
TAGGING = {"network__reads": "sentence", "network__extract_aspects": True}


def trained(root, encoder, **changes):
    tiny.write_features(
        root, train=tiny.random_sentences([3, 12, 25] * 20), dev=tiny.random_sentences([5] * 9)
    )
    train.run(tiny.tiny_settings(encoder, **changes), root)
    return load_file(root / layout.TRAINED / "model.safetensors")


@pytest.mark.parametrize("changes", [{}, TAGGING | {"network__adapter_rank": 2}])
def test_cuda_graphs_train_what_plain_steps_do(tmp_path, tiny_encoder, changes):
    changes = changes | {"train__dropout": 0.0, "train__learning_rate": 5e-4}
    replayed = trained(tmp_path / "graphs", tiny_encoder, **changes, train__cuda_graphs=True)
    plain = trained(tmp_path / "plain", tiny_encoder, **changes, train__cuda_graphs=False)
    torch.testing.assert_close(replayed, plain, atol=5e-4, rtol=0)


@pytest.mark.parametrize("kind", step.RECORDABLE[1:])
def test_each_recordable_encoder_replays_rightly(tmp_path, kind):
    encoder = tiny.save_encoder(tmp_path / "encoder", kind)
    test_cuda_graphs_train_what_plain_steps_do(tmp_path, encoder, {})


def test_a_replayed_step_never_waits_for_the_device(tmp_path, tiny_encoder, monkeypatch):
    call, checked = step.GraphStepper.__call__, []

    def watched(self, step, rate):
        replays = self._graphs.get(step.inputs.pieces.shape) is not None
        checked.append(replays)
        torch.cuda.set_sync_debug_mode("error" if replays else "default")
        try:
            call(self, step, rate)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(step.GraphStepper, "__call__", watched)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0.2)
    changes = {"precision": "bf16", "average_epochs": 2, "cuda_graphs": True, "epochs": 2}
    trained(tmp_path, tiny_encoder, train=changes)
    assert sum(checked) > len(checked) / 2


def test_a_model_from_the_gpu_predicts_the_same_on_the_cpu(tmp_path, tiny_encoder):
    trained(tmp_path, tiny_encoder, **TAGGING)
    table = tiny.features(tiny.random_sentences([4, 9, 30]))
    models = [ready_to_predict(load_model(tmp_path / "trained"), name) for name in ("cpu", "cuda")]
    on_cpu, on_gpu = (infer(model, model.read(table), extract=True) for model in models)
    torch.testing.assert_close(on_gpu.logits, on_cpu.logits, atol=1e-4, rtol=0)
