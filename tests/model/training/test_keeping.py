"""Training on from a model, with labels that say little."""

import pytest
import torch

from cmvfuse.errors import SettingsError
from cmvfuse.model.folder import load_model, save_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import infer
from tests import tiny
from tests.model import made_up

NO_VIEWS = ("amr", "dependency", "constituency", "knowledge")
FINDING = {f"views__{view}": False for view in NO_VIEWS} | {"network__extract_aspects": True}
PAIRS = [(thing, word) for thing in tiny.THINGS for word in tiny.OPINIONS]


def review(index, first, second, *, marks="all"):
    """Two judged aspects, and an opinion on nothing that is named."""
    words = [first[1], first[0], "and", second[1], second[0], "but", "very", "xyz"]
    one, two = tiny.OPINIONS[first[1]], tiny.OPINIONS[second[1]]
    aspects, opinions = [(1, one), (4, two)], [(0, one, 1), (3, two, 4), (7, "negative", None)]
    marked = {"all": (aspects, opinions), "first": (aspects[:1], [])}
    return made_up.sentence(index, words, *marked[marks])


def reviews(firsts=PAIRS, **options):
    pairs = [(first, second) for first in firsts for second in PAIRS]
    return [review(index, *pair, **options) for index, pair in enumerate(pairs)]


@pytest.fixture(scope="module")
def earlier(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("earlier")
    adapter = {"network__adapter_rank": 4, "train__store": "adapter"}
    rates = {"train__adapter_learning_rate": 2e-2, "train__epochs": 30}
    model = made_up.learn(folder, tiny_encoder, reviews(), **FINDING, **adapter, **rates)
    save_model(model, folder / "trained")
    return folder / "trained"


def retrained(earlier, folder, rows, **changes):
    changes = {"train__start_from": str(earlier), "train__epochs": 12} | changes
    save_model(made_up.learn(folder, "unused", rows, **FINDING | changes), folder / "trained")
    return load_model(folder / "trained")


def answers(model):
    found = predict_aspects(model, tiny.features(reviews()), extract=True)
    return {
        "neutral": sum(each["polarity"] == each["label"] == "neutral" for each in found.given),
        "aspects": len(found.found),
        "named": sum(bool(each["aspect"]) for each in found.opinions_on_found),
        "unnamed": sum(not each["aspect"] for each in found.opinions_on_found),
    }


def test_what_the_labels_leave_out_is_kept(earlier, tmp_path):
    """They have no neutral aspect, no opinion, and only one of each text's two aspects."""
    known = {"neutral": 96, "aspects": 288, "named": 288, "unnamed": 144}
    assert answers(load_model(earlier)) == known
    rows = reviews([pair for pair in PAIRS if pair[1] != "plain"], marks="first")
    assert answers(retrained(earlier, tmp_path, rows)) == pytest.approx(known, rel=0.05)
    assert answers(retrained(earlier, tmp_path, rows, train__losses__keep=0))["aspects"] < 200


def test_a_corrected_verdict_outweighs_the_opinion_that_was_left_as_it_was(earlier, tmp_path):
    rows = reviews()
    for aspect in (aspect for row in rows for aspect in row["aspects"]):
        aspect["polarity"] = aspect["polarity"].replace("neutral", "negative")
    model = retrained(earlier, tmp_path, rows)
    found = predict_aspects(model, tiny.features(rows), extract=True)
    assert all(aspect["polarity"] == aspect["label"] for aspect in found.given)
    plain = [each["polarity"] for each in found.opinions_on_found if each["term"] == "plain"]
    assert plain.count("negative") > len(plain) / 2


@pytest.mark.parametrize(
    "changes", [{}, {"train__frozen_layers": 1}, {"train__store": "whole"}], ids=str
)
def test_an_adapter_goes_on_as_one_unless_it_is_to_be_whole(earlier, tmp_path, changes):
    slow = {f"train__{part}_learning_rate": 1e-9 for part in ("adapter", "fusion", "label")}
    model = retrained(earlier, tmp_path, reviews()[:8], train__epochs=1, **slow | changes)
    assert (tmp_path / "trained/encoder").exists() == ("train__store" in changes)
    table = tiny.features(reviews()[:8])
    before, after = (infer(each, each.read(table)).logits for each in (load_model(earlier), model))
    torch.testing.assert_close(after, before, atol=1e-3, rtol=0)


def test_a_whole_model_cannot_go_on_as_an_adapter(tmp_path, tiny_encoder):
    save_model(tiny.tiny_model(tiny_encoder), tmp_path / "whole")
    with pytest.raises(SettingsError, match="is not an adapter"):
        retrained(tmp_path / "whole", tmp_path, reviews()[:8], train__store="adapter")


def test_other_parsers_and_other_words_are_warned_of(tmp_path, tiny_encoder, capsys):
    model = tiny.tiny_model(tiny_encoder, parse_amr__backend="direct", network__reads="sentence")
    model.table = tiny.KnowledgeTable(tiny.TABLE.words[::-1], tiny.TABLE.vectors, {})
    save_model(model, tmp_path / "first")
    retrained(tmp_path / "first", tmp_path, tiny.random_sentences([3, 4]), train__epochs=1)
    assert "other settings for parse_amr and train_knowledge" in capsys.readouterr().err
