import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch
import yaml
from safetensors.torch import load_file

from cmvfuse.errors import SettingsError
from cmvfuse.formats import layout
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.model.evaluation import stage as evaluate
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.training import stage as train
from cmvfuse.model.training import step, trainable, trainer
from cmvfuse.system.files import read_json, write_json
from tests import tiny

TAGGING = {"network__reads": "sentence", "network__extract_aspects": True}
MEDDLING_CONFIG = {
    "compute_environment": "LOCAL_MACHINE",
    "distributed_type": "MULTI_GPU",
    "mixed_precision": "bf16",
    "dynamo_config": {"dynamo_backend": "INDUCTOR"},
}


@pytest.fixture(autouse=True)
def _on_the_cpu(monkeypatch):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")


def trained(root, encoder, **changes):
    if not (root / layout.FEATURES).exists():
        tiny.write_features(root)
    train.run(tiny.tiny_settings(encoder, **changes), root)
    return load_file(root / layout.TRAINED / "model.safetensors")


def same(first, second):
    return first.keys() == second.keys() and all(first[name].equal(second[name]) for name in first)


def interrupted(monkeypatch, root, encoder, after, **changes):
    class Killed(BaseException):
        pass

    save = trainer.Trainer._save

    def save_and_die(self):
        save(self)
        if self.progress.step == after:
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer.Trainer, "_save", save_and_die)
        trained(root, encoder, **changes)


@pytest.fixture(scope="module")
def learned(tmp_path_factory, tiny_encoder):
    root = tiny.write_features(
        tmp_path_factory.mktemp("learned"),
        train=tiny.random_sentences([2, 3] * 100, seed=1),
        dev=tiny.random_sentences([2, 3] * 10, seed=2),
        test=tiny.random_sentences([2, 3] * 20, seed=3),
    )
    trained(root, tiny_encoder, **TAGGING, train__epochs=6, train__fusion_learning_rate=1e-2)
    evaluate.run(None, root)
    return root


def test_it_learns_and_the_metrics_agree_with_the_predictions(learned):
    from sklearn.metrics import accuracy_score, f1_score

    scores = read_json(learned / layout.METRICS)["test"]
    lines = (learned / "reports/predictions/test.jsonl").read_text().splitlines()
    labels, predicted = zip(
        *((j["label"], j["polarity"]) for j in map(json.loads, lines)), strict=True
    )
    assert len(labels) == sum(len(r["aspects"]) for r in tiny.random_sentences([2, 3] * 20, seed=3))
    assert scores["accuracy"] == accuracy_score(labels, predicted) > 0.8
    assert scores["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert scores["span_f1"] == 1
    assert scores["span_and_polarity_f1"] == pytest.approx(scores["accuracy"])
    assert len((learned / "reports/curves.csv").read_text().splitlines()) == 7


def test_a_seed_repeats_and_test_labels_choose_nothing(tmp_path, tiny_encoder):
    first = trained(tmp_path / "a", tiny_encoder, train__watch_test=True)
    flipped = tiny.random_sentences([4, 9] * 6, seed=3)
    for aspect in (aspect for row in flipped for aspect in row["aspects"]):
        aspect["polarity"] = "positive" if aspect["polarity"] == "negative" else "negative"
    tiny.write_features(tiny.write_features(tmp_path / "b"), test=flipped)
    assert same(first, trained(tmp_path / "b", tiny_encoder, train__watch_test=True))
    assert read_json(tmp_path / "a/trained/model.json") == read_json(
        tmp_path / "b/trained/model.json"
    )
    assert not same(first, trained(tmp_path / "c", tiny_encoder, train__seed=1))


@pytest.mark.parametrize(
    ("after", "changes"),
    [
        (9, {"train__edge_dropout": 0.2}),
        (4, TAGGING | {"network__adapter_rank": 2, "train__joined_share": 0.5}),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(
    tmp_path, tiny_encoder, monkeypatch, capsys, after, changes
):
    changes = changes | {"train__epochs": 3, "train__average_epochs": 3}
    unbroken = trained(tmp_path / "a", tiny_encoder, **changes)
    interrupted(monkeypatch, tmp_path / "b", tiny_encoder, after, **changes)
    assert same(unbroken, trained(tmp_path / "b", tiny_encoder, **changes))
    assert f"Resuming from step {after}" in capsys.readouterr().err
    assert len({(tmp_path / run / "reports/curves.csv").read_text() for run in "ab"}) == 1
    assert not any((tmp_path / "b" / layout.CHECKPOINTS).iterdir())


@pytest.mark.parametrize("change", ["settings", "data", "damage"])
def test_another_runs_checkpoint_is_not_resumed(
    tmp_path, tiny_encoder, monkeypatch, capsys, change
):
    interrupted(monkeypatch, tmp_path, tiny_encoder, 2)
    if change == "data":
        tiny.write_features(tmp_path, train=tiny.random_sentences([3, 5, 8] * 10, seed=9))
    if change == "damage":
        (checkpoint,) = (tmp_path / layout.CHECKPOINTS).iterdir()
        checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    trained(tmp_path, tiny_encoder, train__warmup_share=0.2 if change == "settings" else 0.1)
    assert "Resuming" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "changes", [{}, {"train__losses__tagger": 0.0, "train__batch_size": 30}], ids=["all", "idle"]
)
def test_two_processes_train_the_model_that_one_does(tmp_path, tiny_encoder, changes):
    """Whatever accelerate's config file says, and though some parameters get no gradient."""
    changes = TAGGING | {"train__dropout": 0.0, "train__batch_size": 7} | changes
    # Long enough for a batch of 30 to be taken in parts.
    rows = tiny.random_sentences([3, 8, 70] * 10, seed=1)
    for name in ("one", "two"):
        root = tiny.write_features(tiny.write_features(tmp_path / name), train=rows)
    one = trained(tmp_path / "one", tiny_encoder, **changes)
    settings = tiny.tiny_settings(tiny_encoder, **changes).model_dump(mode="json")
    (root / layout.PARAMS).write_text(yaml.safe_dump(settings))
    (root / "accelerate.yaml").write_text(yaml.safe_dump(MEDDLING_CONFIG))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    launch += f" --main_process_port {port} --config_file accelerate.yaml"
    subprocess.run(
        [sys.executable, "-m", *f"{launch} -m cmvfuse stage train".split()],
        cwd=root,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        check=True,
    )
    two = load_file(root / layout.TRAINED / "model.safetensors")
    assert not same(one, two)  # The sums run in another order, if the work was shared at all.
    torch.testing.assert_close(two, one, atol=2e-4, rtol=0)


def test_accelerates_variables_change_nothing(tmp_path, tiny_encoder, monkeypatch):
    from accelerate.state import AcceleratorState

    plain = trained(tmp_path / "plain", tiny_encoder)
    AcceleratorState._reset_state(reset_partial_state=True)  # It reads them once per process.
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "4")
    monkeypatch.setenv("ACCELERATE_DYNAMO_BACKEND", "INDUCTOR")
    monkeypatch.setenv("ACCELERATE_USE_FSDP", "true")
    assert same(plain, trained(tmp_path / "meddled", tiny_encoder))


def test_the_fast_paths_train_what_the_plain_ones_do(tmp_path, tiny_encoder, monkeypatch):
    """Against the whole embedding table, whole batches, and torch's own gradient clipping."""
    with monkeypatch.context() as patch:
        patch.setattr(step, "_CPU_PIECES", 40)
        fast = trained(tmp_path / "fast", tiny_encoder, train__dropout=0.0)

    class WholeTable(trainable.SeenRows):
        def __init__(self, table, seen):
            super().__init__(table, torch.arange(table.num_embeddings))

    adamw_step, norms = torch.optim.AdamW.step, []

    def clip_then_step(optimizer):
        optimizer.grad_scale = None
        parameters = [p for group in optimizer.param_groups for p in group["params"]]
        norms.append(torch.nn.utils.clip_grad_norm_(parameters, step._MAX_GRADIENT_NORM))
        adamw_step(optimizer)

    monkeypatch.setattr(trainable, "SeenRows", WholeTable)
    monkeypatch.setattr(torch.optim.AdamW, "step", clip_then_step)
    plain = trained(tmp_path / "plain", tiny_encoder, train__dropout=0.0)
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=0)
    assert max(norms) > step._MAX_GRADIENT_NORM


def test_averaging_gives_the_mean_of_the_last_epochs(tmp_path, tiny_encoder, monkeypatch):
    finish, seen = trainer.Trainer._finish_epoch, []

    def record(self, *arguments):
        seen.append(self.model.network.classifier.weight.detach().clone())
        finish(self, *arguments)

    monkeypatch.setattr(trainer.Trainer, "_finish_epoch", record)
    weights = trained(tmp_path, tiny_encoder, train__epochs=3, train__average_epochs=2)
    torch.testing.assert_close(weights["classifier.weight"], (seen[1] + seen[2]) / 2)


@pytest.mark.parametrize("rank", [0, 2])
def test_frozen_layers_stay_as_they_were(tmp_path, tiny_encoder, rank):
    weights = trained(tmp_path, tiny_encoder, train__frozen_layers=1, network__adapter_rank=rank)
    before = load_file(tiny_encoder / "model.safetensors")
    names = [f"encoder.layer.{layer}.output.dense.weight" for layer in range(2)]
    assert [before[n].equal(weights[f"encoder.pretrained.{n}"]) for n in names] == [True, False]


def chances(folder, rows):
    predicted = predict_aspects(load_model(folder), tiny.features(rows), extract=False)
    return torch.tensor([list(aspect["probabilities"].values()) for aspect in predicted.given])


def test_an_adapter_predicts_as_the_whole_model_does(tmp_path, tiny_encoder):
    for store in ("whole", "adapter"):
        changes = {"network__adapter_rank": 2, "train__adapter_learning_rate": 0.03}
        trained(tmp_path / store, tiny_encoder, **changes, train__store=store)
    rows = tiny.random_sentences([5, 9])
    whole, adapter = (chances(tmp_path / store / "trained", rows) for store in ("whole", "adapter"))
    torch.testing.assert_close(whole, adapter, atol=1e-3, rtol=0)


@pytest.mark.parametrize(("rank", "frozen"), [(0, 0), (0, 1), (2, 0), (2, 1)])
def test_bf16_gives_the_gradients_of_fp32(tmp_path, tiny_encoder, monkeypatch, rank, frozen):
    changes = {"network__adapter_rank": rank, "train__frozen_layers": frozen, "train__dropout": 0.0}
    gradients = []

    def record(optimizer):
        groups = optimizer.param_groups
        gradients.append([torch.cat([p.grad.flatten() for p in g["params"]]) for g in groups])

    monkeypatch.setattr(torch.optim.AdamW, "step", record)
    for precision in ("fp32", "bf16"):
        one_step = {"train__epochs": 1, "train__batch_size": 128, "train__precision": precision}
        trained(tmp_path / precision, tiny_encoder, **changes, **one_step)
    for exact, rounded in zip(*gradients, strict=True):
        assert 0 < (exact - rounded).norm() < exact.norm() / 10


def test_a_model_folder_needs_nothing_beside_it(tmp_path):
    trained(tmp_path / "project", tiny.save_encoder(tmp_path / "encoder"))
    rows = tiny.random_sentences([5, 9])
    before = chances(tmp_path / "project/trained", rows)
    shutil.move(tmp_path / "project/trained", tmp_path / "moved")
    shutil.rmtree(tmp_path / "project")
    shutil.rmtree(tmp_path / "encoder")
    assert chances(tmp_path / "moved", rows).equal(before)


def test_starting_from_a_model_keeps_what_it_knew(learned, tmp_path, tiny_encoder):
    slow = {f"train__{part}learning_rate": 1e-9 for part in ("", "fusion_", "label_")}
    tiny.write_features(tmp_path)
    # The new project's knowledge vectors lie in another space than those the model learned with.
    other = tiny.KnowledgeTable(tiny.TABLE.words, -tiny.TABLE.vectors[:, :4], {})
    other.save(tmp_path / layout.FEATURES / layout.TABLE_COPY)
    write_checksums(tmp_path / layout.FEATURES)
    trained(tmp_path, tiny_encoder, train__start_from=str(learned / "trained"), **slow)
    description = tmp_path / "trained/model.json"
    temperature = read_json(learned / "trained/model.json")["temperature"]
    write_json(description, read_json(description) | {"temperature": temperature})
    write_checksums(description.parent)
    rows = tiny.random_sentences([3, 4])
    after, before = chances(tmp_path / "trained", rows), chances(learned / "trained", rows)
    torch.testing.assert_close(after, before, atol=1e-4, rtol=0)


def test_without_a_dev_split_the_usual_temperature_holds(tmp_path, tiny_encoder):
    trained(tiny.write_features(tmp_path, train=tiny.random_sentences([3] * 8)), tiny_encoder)
    assert load_model(tmp_path / "trained").temperature == train.USUAL_TEMPERATURE > 1


def test_a_class_absent_from_training_is_warned_of_and_still_scored(tmp_path, tiny_encoder, capsys):
    rows = tiny.random_sentences([3, 5] * 10)
    for row in rows:
        row["aspects"] = [aspect for aspect in row["aspects"] if aspect["polarity"] != "neutral"]
    trained(tiny.write_features(tiny.write_features(tmp_path), train=rows), tiny_encoder)
    evaluate.run(None, tmp_path)
    assert "no training aspect is neutral" in capsys.readouterr().err
    assert list(read_json(tmp_path / layout.METRICS)["test"]["classes"]) == [
        *tiny.OPINIONS.values()
    ]


def test_a_side_source_teaches_no_tagger_and_max_examples_counts_aspects(tmp_path, tiny_encoder):
    changes = {"train__side_sources": {"random": 0.5}, "train__max_examples": 10}
    trained(tmp_path, tiny_encoder, **TAGGING, **changes)
    header, first, _ = (tmp_path / "reports/curves.csv").read_text().splitlines()
    assert dict(zip(header.split(","), first.split(","), strict=True))["tagger_loss"] == "0.0"
    assert 10 <= read_json(tmp_path / "reports/train.json")["aspects"] <= 13


def test_a_tagger_that_learned_nothing_finds_no_aspects(tmp_path, tiny_encoder):
    trained(tmp_path, tiny_encoder, **TAGGING, train__losses__tagger=0.0)
    rows = tiny.features(tiny.random_sentences([5, 9]))
    assert predict_aspects(load_model(tmp_path / "trained"), rows, extract=True).found is None


def test_a_view_that_was_not_parsed_is_not_trained_on(tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.setitem(tiny.PROVENANCE, "parse_amr", {"identity": "off", "settings": {}})
    with pytest.raises(SettingsError, match=r"views\.amr"):
        trained(tmp_path, tiny_encoder)
