"""Opinions, from marked sentences through training to the answers that users get."""

import random
from dataclasses import replace

import pytest
import torch

from cmvfuse.api import predictor as api
from cmvfuse.formats.records import Aspect, Text
from cmvfuse.formats.results import Prediction
from cmvfuse.model.evaluation.triplets import triplet_f1, triplets_by_text
from cmvfuse.model.folder import load_model, save_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.training.objective import TERMS, Objective, TrainingBatch
from cmvfuse.settings.training import Views
from tests import tiny
from tests.model import made_up

PLAIN = {"views": dict.fromkeys(Views.model_fields, False), "network__extract_aspects": True}


def reviews(count, source="all", first=0):
    """Clauses such as "great soup", "awful tent and zip", and "plain" with no aspect."""
    draw = random.Random(first)
    for index in range(first, first + count):
        words, aspects, opinions = [], [], []
        for things in [draw.choice([1, 2]), draw.choice([0, 1])]:
            at, (word, polarity) = len(words), draw.choice(list(tiny.OPINIONS.items()))
            words += [word, *" and ".join(draw.sample(tiny.THINGS, things)).split(), ",", "the"]
            judged = [at + 1, at + 3][:things]
            aspects += [(on, polarity) for on in judged]
            opinions += [(at, polarity, on) for on in judged or [None]]
        kept = {"all": opinions, "named": [o for o in opinions if o[2]], "none": []}[source]
        yield made_up.sentence(index, words, aspects, kept, source=source)


def f1(model, rows):
    table = tiny.features(rows)
    found = predict_aspects(model, table, extract=True).opinions_on_found
    return triplet_f1(triplets_by_text(table, found))


@pytest.fixture(scope="module")
def model(tmp_path_factory, tiny_encoder):
    """Only a quarter of its sentences mark every opinion."""
    rows = [*reviews(128), *reviews(256, "named", 1000), *reviews(128, "none", 2000)]
    folder = tmp_path_factory.mktemp("opinions")
    save_model(made_up.learn(folder, tiny_encoder, rows, **PLAIN, train__epochs=10), folder / "m")
    return load_model(folder / "m")


def test_sources_that_mark_less_do_not_unteach_what_another_marks(model):
    assert f1(model, list(reviews(100, first=5000))) > 0.97


def test_a_data_set_is_scored_on_the_kinds_of_opinion_that_it_marks(model):
    rows = [*reviews(50, "named", 5000), *reviews(50, "none", 6000)]
    assert f1(model, rows) > 0.97
    assert len(triplets_by_text(tiny.features(rows), [])) == 50


def test_triplet_f1_counts_exact_matches():
    texts = [
        {"marked": [(0, 4, 5, 9, "positive"), (None, None, 11, 14, "negative")]}
        | {"found": [(0, 4, 5, 9, "positive"), (None, None, 11, 14, "neutral")]},
        {"marked": [], "found": [(0, 4, 5, 9, "positive")]},
    ]
    precision, recall = 1 / 3, 1 / 2
    assert triplet_f1(texts) == pytest.approx(2 * precision * recall / (precision + recall))


def test_an_opinion_names_each_aspect_by_its_place_or_none(model):
    words = "great soup and zip , the awful , the".split()  # noqa: SIM905
    rows = [made_up.sentence(0, words), made_up.sentence(1, words, [(3, None)])]
    bare = Text("0", " ".join(words))
    texts = [bare, replace(bare, aspects=(Aspect("zip", 15, 18),))]
    found, given = predictions = [Prediction(text.id, text.text, []) for text in texts]
    api._hand_out(predict_aspects(model, tiny.features(rows), extract=True), texts, predictions)

    def read(prediction):
        assert all(prediction.text[o.start : o.end] == o.term for o in prediction.opinions)
        terms = {None: None} | {at: aspect.term for at, aspect in enumerate(prediction.aspects)}
        return [(o.term, o.polarity, terms[o.aspect]) for o in prediction.opinions]

    unnamed = ("awful", "negative", None)
    assert read(found) == [("great", "positive", "soup"), ("great", "positive", "zip"), unnamed]
    assert read(given) == [("great", "positive", "zip"), unnamed]
    assert all(1 / 6 < opinion.probability <= 1 for opinion in found.opinions)


def test_a_link_may_cross_sentences_and_windows(tiny_encoder):
    first = made_up.sentence(0, ["the", "soup", *["the"] * 8], [(1, "positive")])
    second = made_up.sentence(1, ["great", *["the"] * 19], [], [(0, "positive", 0)], text_index=0)
    second["opinions"][0] |= {"aspect_start": 4, "aspect_end": 8}
    changes = {"network__reads": "sentence", "network__max_length": 32 - 1}
    batch = tiny.whole_batch(tiny.tiny_model(tiny_encoder, **PLAIN, **changes), [first, second])
    ((window, opinion),) = (batch.opinions["tags"] > 0).nonzero().tolist()
    (aspect,) = (batch.opinions["links"][window, :, opinion] == 2).nonzero()[0].tolist()
    assert (window, opinion - aspect) == (1, 9)


@pytest.mark.parametrize("source", ["named", "none"])
def test_a_model_finds_only_what_it_was_taught(tmp_path, tiny_encoder, source):
    rows = list(reviews(8, source))
    model = made_up.learn(tmp_path, tiny_encoder, rows, **PLAIN, train__epochs=1)
    assert model.settings.network.find_opinions == source
    opinions = predict_aspects(model, tiny.features(rows), extract=True).opinions_on_found
    assert (opinions is None) == (source == "none")
    assert all(opinion["aspect"] for opinion in opinions or [])


def test_starting_from_a_model_without_opinions_adds_them(tmp_path, tiny_encoder):
    earlier = made_up.learn(tmp_path, tiny_encoder, list(reviews(8, "none")), **PLAIN)
    save_model(earlier, tmp_path / "earlier")
    start = {"train__start_from": str(tmp_path / "earlier")}
    model = made_up.learn(tmp_path, tiny_encoder, list(reviews(8)), **start)
    assert model.settings.network.find_opinions == "all" and model.network.opinion_head


def test_a_source_without_opinions_adds_nothing_to_their_losses(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__reads="sentence", **PLAIN)
    objective = Objective(model.network, model.settings.train)

    def losses(rows):
        real, sources = torch.ones(len(rows), dtype=torch.bool), torch.zeros(len(rows)).long()
        terms = objective(TrainingBatch(tiny.whole_batch(model, rows), real, sources))[1]
        return terms[[TERMS.index("opinions"), TERMS.index("links")]]

    marked = list(reviews(3))
    assert (losses(marked) > 0).all()
    torch.testing.assert_close(losses([*marked, *reviews(3, "none", 10)]), losses(marked))
