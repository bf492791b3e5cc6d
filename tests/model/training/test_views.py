"""Each view on a task that nothing else can solve: real graphs learn it, and random ones do not."""

import random

import pytest

from cmvfuse.model.prediction.inference import infer
from cmvfuse.settings.training import Views
from tests import tiny
from tests.model import made_up

LABELS = {
    "dependency": ("amod", "nsubj"),
    "constituency": ("ADJP", "NP"),
    "amr": (":mod", ":ARG0"),
}


def graph(view, links):
    """Columns in which the soup, word 1, has these labelled links to its neighbours."""
    if view == "amr":
        return {"amr_edges": [{"source": 1, "role": r, "target": at} for at, r in links.items()]}
    if view == "dependency":
        heads = [2 if at in links else 4 * (at != 3) for at in range(7)]
        return {"heads": heads, "relations": [links.get(at, "dep") for at in range(7)]}
    ((at, label),) = links.items()
    phrase = {"start": min(at, 1), "end": max(at, 1) + 1, "label": label}
    return {"constituents": [{"start": 0, "end": 7, "label": "S"}, phrase]}


def sentences(view, count, *, by_label):
    """ "great soup awful": the graph says which word is on the soup, or its label if that is so."""
    draw = random.Random(count)
    for index in range(count):
        left, right = draw.sample(["great", "awful"], 2)
        words = [left, "soup", right, *["the"] * 4]
        at, holds = draw.choice([0, 2]), draw.random() < 0.5
        if by_label:
            columns = graph(view, {at: LABELS[view][holds]})
            polarity = "positive" if holds else "negative"
        else:
            columns, polarity = graph(view, {at: LABELS[view][0]}), tiny.OPINIONS[words[at]]
        yield made_up.sentence(index, words, [(1, polarity)], **columns)


def accuracy(folder, encoder, view, train, test, **changes):
    views = {name: name == view for name in Views.model_fields}
    model = made_up.learn(folder, encoder, train, views=views, train__epochs=4, **changes)
    corpus = model.read(tiny.features(test))
    return (infer(model, corpus).logits.argmax(axis=1) == corpus.aspects.labels).mean()


@pytest.mark.parametrize("view", LABELS)
def test_the_papers_graph_tells_which_word_is_on_the_aspect(tmp_path, tiny_encoder, view):
    train, test = (list(sentences(view, count, by_label=False)) for count in (512, 300))
    run = tmp_path, tiny_encoder, view, train, test
    assert accuracy(*run, network__typed=False) > 0.95
    assert accuracy(*run, network__typed=False, train__random_graphs=True) < 0.65


@pytest.mark.parametrize("view", LABELS)
def test_only_a_typed_view_knows_the_names_of_its_links(tmp_path, tiny_encoder, view):
    train, test = (list(sentences(view, count, by_label=True)) for count in (256, 300))
    run = tmp_path, tiny_encoder, view, train, test
    assert accuracy(*run) > 0.95
    if view != "amr":  # Whose roles the paper's graph knows too.
        assert accuracy(*run, network__typed=False) < 0.65


def test_role_weights_learn_at_the_labels_rate(tmp_path, tiny_encoder):
    rows = list(sentences("amr", 256, by_label=False))
    slow = {"train__fusion_learning_rate": 2e-5, "train__learning_rate": 2e-5}
    model = made_up.learn(tmp_path, tiny_encoder, rows, network__typed=False, **slow)
    assert model.network.role_weights.log_weights.abs().max() > 0.05


def test_knowledge_tells_words_apart_that_the_encoder_cannot(tmp_path, tiny_encoder):
    def rows(count, *, true):
        draw = random.Random(count)
        for index in range(count):
            entry = draw.randrange(2)
            known = [-1, entry if true else draw.randrange(2)]
            aspects = [(1, ("negative", "positive")[entry])]
            yield made_up.sentence(index, ["the", "soup"], aspects, knowledge_rows=known)

    real, control = (
        accuracy(tmp_path, tiny_encoder, "knowledge", list(rows(256, true=t)), rows(300, true=t))
        for t in (True, False)
    )
    assert real > 0.95 > 0.65 > control
