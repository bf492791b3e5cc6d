import pytest
import torch

from cmvfuse.model.network.dropout import drop
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.model.prediction.inference import infer, probabilities, ready_to_predict
from cmvfuse.model.training.objective import Objective, TrainingBatch
from cmvfuse.settings.training import Views
from tests import tiny
from tests.model import literal

VIEWS = list(Views.model_fields)


def logits(model, batch, **options):
    network = model.network
    with torch.no_grad():
        output = network.fuse(network.encoder(batch), batch, **options)
    return mean_over(batch.aspect_words, output.word_logits)


def training_batch(batch):
    rows = len(batch.pieces)
    return TrainingBatch(
        batch, torch.ones(rows, dtype=torch.bool), torch.zeros(rows, dtype=torch.long)
    )


def shaken(model):
    """Away from the initial zeros and ones, behind which a wrong equation could hide."""
    with torch.no_grad():
        for parameter in model.network.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    return model


def single_aspect_rows(lengths):
    rows = [row | {"aspects": row["aspects"][:1]} for row in tiny.random_sentences(lengths)]
    rows[-1]["aspects"][0]["word_start"] -= 1
    return rows


@pytest.mark.parametrize(
    "changes",
    [
        {"network__residual": False, "network__width": 16, "network__layers__amr": 2},
        {"network__semantic_top_k": 3},
        {"network__fusion": "concat"},
    ],
)
def test_eq_4_to_14_equal_loops_over_single_sentences(tiny_encoder, changes):
    model = shaken(tiny.tiny_model(tiny_encoder, network__typed=False, **changes))
    rows = single_aspect_rows([2, 9, 5])
    batched = logits(model, tiny.whole_batch(model, rows, step=8))[:, 0]
    with torch.no_grad():
        looped = [literal.forward(model.network, tiny.whole_batch(model, [row]))[0] for row in rows]
    torch.testing.assert_close(batched, torch.stack(looped), atol=1e-4, rtol=1e-4)


def test_eq_15_to_21_equal_loops_over_single_sentences(tiny_encoder):
    losses = {"beta": 0.5, "margin": 2.0, "temperature": 0.07}
    model = shaken(tiny.tiny_model(tiny_encoder, network__typed=False, train__losses=losses))
    rows = single_aspect_rows([2, 28, 6, 7])  # From 26 words up a sentence has two anchors.
    objective = Objective(model.network, model.settings.train)
    with torch.no_grad():
        total, (entropy, _, syn, amr, kg, *_) = objective(
            training_batch(tiny.whole_batch(model, rows, 8))
        )
        looped = literal.losses(objective, [tiny.whole_batch(model, [row]) for row in rows])
    assert min(looped) > 0
    assert [float(x) for x in (total, entropy, syn, amr, kg)] == pytest.approx(looped, rel=1e-4)


def test_at_the_start_no_contrastive_term_is_dead_and_knowledge_drowns_nothing(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__typed=False, network__residual=False)
    batch = tiny.whole_batch(model, tiny.random_sentences([9, 14, 6] * 4))
    objective = Objective(model.network, model.settings.train)
    with torch.no_grad():
        syn, amr = terms = objective(training_batch(batch))[1][2:4]
        assert syn > 0 < amr
        output = model.network(batch)
        assert output.gates["knowledge"].mean() > 0.8
        assert output.views["knowledge"].std() < 0.2
        for view in ("semantic", "amr"):  # The margin cannot be met by spreading the states out.
            model.network.gcns[view].linears[-1].weight *= 100
        torch.testing.assert_close(objective(training_batch(batch))[1][2:4], terms)


def test_rows_that_fill_a_batch_and_sharing_it_out_change_no_loss(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__reads="sentence", network__extract_aspects=True)
    rows, objective = (
        tiny.random_sentences([4, 9, 6]),
        Objective(model.network, model.settings.train),
    )
    plain = objective(training_batch(tiny.whole_batch(model, rows)))[1]
    filled = training_batch(tiny.whole_batch(model, [*rows, rows[0] | {"text_index": 3}]))
    filled.real[-1] = False
    shares = [objective(filled, slice(device, None, 2))[1] for device in range(2)]
    torch.testing.assert_close(sum(shares), plain)


@pytest.mark.parametrize("fusion", ["hierarchical", "concat"])
@pytest.mark.parametrize("off", [[], *([view] for view in VIEWS), VIEWS[:4], VIEWS[1:], VIEWS])
def test_every_parameter_gets_a_gradient(tiny_encoder, fusion, off):
    model = tiny.tiny_model(
        tiny_encoder,
        views=dict.fromkeys(off, False),
        train__losses={"margin": 50},  # So wide that no hinge is at rest.
        network={"fusion": fusion, "reads": "sentence", "extract_aspects": True, "width": 8}
        | {"encoder": str(tiny_encoder), "heads": 2},
    )
    objective = Objective(shaken(model).network, model.settings.train)
    rows = tiny.random_sentences([9, 14, 6])
    rows[0]["opinions"][0] |= {"aspect_start": None, "aspect_end": None}
    total, terms = objective(training_batch(tiny.whole_batch(model, rows)))
    total.backward()
    idle = [n for n, p in objective.named_parameters() if p.grad is None or not p.grad.any()]
    assert idle == []
    for term, view in zip(terms[2:5], ("semantic", "amr", "knowledge"), strict=True):
        assert (term == 0) == (view in off)


@pytest.mark.parametrize("loss", ["syn", "amr", "kg"])
def test_each_loss_has_a_switch(tiny_encoder, loss):
    model = tiny.tiny_model(tiny_encoder, train__losses={loss: 0})
    objective = Objective(model.network, model.settings.train)
    _, terms = objective(training_batch(tiny.whole_batch(model, tiny.random_sentences([9, 14, 6]))))
    assert [name for name, t in zip(("syn", "amr", "kg"), terms[2:5], strict=True) if t == 0] == [
        loss
    ]


@pytest.mark.parametrize("column", ["heads", "constituents", "amr_edges", "knowledge_rows"])
def test_corrupting_a_stored_view_changes_the_output(tiny_encoder, column):
    model, rows = shaken(tiny.tiny_model(tiny_encoder)), tiny.random_sentences([12])
    corrupted = [rows[0] | {column: None}]
    before, after = (logits(model, tiny.whole_batch(model, r)) for r in (rows, corrupted))
    assert (before - after).abs().max() > 1e-3
    view = {"heads": "dependency", "constituents": "constituency"}.get(column, column.split("_")[0])
    torch.testing.assert_close(logits(model, tiny.whole_batch(model, rows), without=view), after)


def test_removing_the_semantic_view_changes_the_output(tiny_encoder):
    model = shaken(tiny.tiny_model(tiny_encoder))
    batch = tiny.whole_batch(model, tiny.random_sentences([12]))
    assert (logits(model, batch) - logits(model, batch, without="semantic")).abs().max() > 1e-3


@pytest.mark.parametrize("kind", ["bert", "distilbert", "modernbert"])
def test_padding_and_batch_mates_change_no_prediction(tmp_path, kind):
    model = shaken(tiny.tiny_model(tiny.save_encoder(tmp_path, kind)))
    rows = single_aspect_rows([3, 40, 8])
    alone = torch.cat([logits(model, tiny.whole_batch(model, [row])) for row in rows])
    together = logits(model, tiny.whole_batch(model, rows, step=16))
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "modernbert"])
def test_the_fast_prediction_path_agrees_with_fp32(tmp_path, kind):
    model = tiny.tiny_model(tiny.save_encoder(tmp_path, kind), train__precision="auto")
    corpus = shaken(model).read(tiny.features(tiny.random_sentences([3, 40, 8, 8])))
    plain = probabilities(infer(model, corpus).logits, 1)
    fast = probabilities(infer(ready_to_predict(model, "cpu"), corpus).logits, 1)
    assert abs(fast - plain).max() < 0.02 < plain.std(axis=0).max()


def test_every_tensor_follows_the_models_device(tiny_encoder):
    """The meta device holds no values, so this also fails on whatever would wait for a GPU."""
    from torch._subclasses import FakeTensorMode

    model = tiny.tiny_model(tiny_encoder, network__reads="sentence", network__extract_aspects=True)
    batch = tiny.whole_batch(model, tiny.random_sentences([4, 9]))
    objective = Objective(model.network, model.settings.train).to("meta").train()
    _, real, sources = training_batch(batch)
    step = TrainingBatch(batch.to("meta"), real.to("meta"), sources.to("meta"))
    with FakeTensorMode(allow_non_fake_inputs=True):
        total, _ = objective(step)
    assert total.device.type == "meta"


def test_the_loss_compiles_as_one_graph(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder)
    objective = Objective(model.network, model.settings.train)
    step = training_batch(tiny.whole_batch(model, tiny.random_sentences([4, 9])))
    compiled = torch.compile(objective, backend="eager", fullgraph=True)
    torch.testing.assert_close(compiled(step), objective(step))


def test_cheap_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop(torch.ones(40_001, 8), 0.1)
    for column in dropped.T:  # One column for each byte of a draw.
        assert float((column == 0).float().mean()) == pytest.approx(0.1, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.005)
