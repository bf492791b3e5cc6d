"""The figures, against predictions on sentences whose parses are really gone, and literal loops."""

import random

import pytest
import torch

from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.explanation import explain, level_weights
from tests import tiny

ROWS = tiny.random_sentences([4, 9, 14], seed=5)
COLUMNS = {
    "dependency": "heads",
    "constituency": "constituents",
    "amr": "amr_edges",
    "knowledge": "knowledge_rows",
}
TAGGING = {"network__reads": "sentence", "network__extract_aspects": True}


def assert_same_chances(explanations, view, verdicts):
    assert verdicts
    for explanation, verdict in zip(explanations, verdicts, strict=True):
        assert explanation.without[view] == pytest.approx(verdict["probabilities"], abs=2e-6)


@pytest.mark.parametrize(
    "changes", [{}, TAGGING, {"network__fusion": "concat"}], ids=["pair", "sentence", "concat"]
)
def test_removing_a_view_equals_predicting_without_its_parse(tiny_encoder, changes):
    model = tiny.tiny_model(tiny_encoder, **changes)
    model.temperature = 0.5
    explanations, _ = explain(model, tiny.features(ROWS))
    whole = predict_aspects(model, tiny.features(ROWS), extract=False).given
    for explanation, verdict in zip(explanations, whole, strict=True):
        assert explanation.whole == pytest.approx(verdict["probabilities"], abs=2e-6)
    for view, column in COLUMNS.items():
        stripped = tiny.features([row | {column: None} for row in ROWS])
        verdicts = predict_aspects(model, stripped, extract=False).given
        assert_same_chances(explanations, view, verdicts)
        assert [v["probabilities"] for v in verdicts] != [v["probabilities"] for v in whole]

    # With no attention between words, the semantic graph keeps only its diagonal.
    model.network.semantic_attention.register_forward_hook(lambda _, __, weights: weights * 0)
    unattended = predict_aspects(model, tiny.features(ROWS), extract=False).given
    assert_same_chances(explanations, "semantic", unattended)


def test_found_aspects_are_explained_in_the_windows_that_found_them(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__max_length=16, **TAGGING)
    draw = random.Random(1)
    rows = [tiny.random_sentence(draw, index, 40) | {"aspects": []} for index in range(2)]
    stripped = tiny.features([row | {"heads": None} for row in rows])
    verdicts = predict_aspects(model, stripped, extract=True).found
    spans = []
    for verdict in verdicts:
        row = rows[verdict["text_index"]]
        first, last = (
            row["word_starts"].index(verdict["start"]),
            row["word_ends"].index(verdict["end"]),
        )
        spans.append((verdict["text_index"], first, last + 1))
    assert any(end - start > 1 for _, start, end in spans)
    given, found = explain(model, tiny.features(rows), spans)
    assert given == []
    assert_same_chances(found, "dependency", verdicts)


def test_gates_are_means_over_the_words_that_they_act_on(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, **TAGGING)
    row = ROWS[1] | {"knowledge_rows": [2, -1, 3] + [-1] * (len(ROWS[1]["words"]) - 3)}
    with torch.no_grad():
        gates = model.network(tiny.whole_batch(model, [row])).gates

    def mean(name, words):
        values = [value for word in words for value in gates[name][0, word].tolist()]
        return pytest.approx(sum(values) / len(values), abs=1e-6)

    _, [mixed, unknown] = explain(model, tiny.features([row]), [(0, 0, 3), (0, 1, 2)])
    assert mixed.gates == {
        "syntax": mean("syntax", [0, 1, 2]),
        "meaning": mean("meaning", [0, 1, 2]),
        "knowledge": mean("knowledge", [0, 2]),
    }
    assert unknown.gates["knowledge"] is None


def test_views_that_are_off_have_no_figures(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, views__amr=False, views__knowledge=False)
    [first, *_], _ = explain(model, tiny.features(ROWS))
    assert set(first.without) == {"dependency", "constituency", "semantic"}
    assert set(first.gates) == {"syntax"}


def test_level_weights(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder)
    model.network.fusion.level_logits.data = torch.tensor([1.0, 2.0, 5.0]).log()
    assert level_weights(model) == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    assert level_weights(tiny.tiny_model(tiny_encoder, network__fusion="concat")) == []
