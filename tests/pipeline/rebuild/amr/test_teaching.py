import random

import penman
import pytest
import torch
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from cmvfuse.pipeline.amr.backends.adapter import load_adapter
from cmvfuse.pipeline.amr.backends.folders import adapter_card
from cmvfuse.pipeline.imported.corpora.amr import leamr_gold_ids
from cmvfuse.pipeline.rebuild.amr import train as training
from cmvfuse.pipeline.rebuild.amr.assemble import assemble
from cmvfuse.pipeline.rebuild.amr.lexicon import Lexicon
from cmvfuse.pipeline.rebuild.amr.pairs import write_pairs
from cmvfuse.pipeline.rebuild.amr.prepare import little_prince, teaching_pairs
from cmvfuse.pipeline.rebuild.amr.reviews import Review, WordSwapper
from cmvfuse.pipeline.rebuild.amr.score import smatch
from cmvfuse.pipeline.rebuild.held_out import held_out_filter, sentence_key
from tests.pipeline.amr.graphs import meaning


@pytest.fixture(scope="module")
def lexicon(mirror):
    return Lexicon(mirror / "amr_lexicons", little_prince(mirror)["train"])


def review(tagged, edges):
    """From `word/TAG ...` and `source role target, ...`, where `2-3` is every word of a span."""

    def span(text):
        return range(int(text.split("-")[0]), int(text.split("-")[-1]) + 1)

    words, tags = zip(*(token.split("/") for token in tagged.split()), strict=True)
    triples = [edge.split() for edge in edges.split(",")]
    pairs = [(s, role, t) for a, role, b in triples for s in span(a) for t in span(b)]
    return Review(list(words), list(tags), pairs, "restaurant")


@pytest.mark.parametrize(
    ("tagged", "edges", "expected"),
    [
        (
            "We/PRP wanted/VBD to/TO pay/VB but/CC could/MD not/RB",
            "5 :polarity 6, 4 :ARG1 1, 1 :ARG0 0, 1 :ARG1 3, 3 :ARG0 0, 4 :ARG2 5",
            "(c / contrast-01 :ARG1 (w / want-01 :ARG0 (e / we) :ARG1 (p / pay-01 :ARG0 e))"
            " :ARG2 (o / possible-01 :polarity -))",
        ),
        (
            "Try/VB Blue/NNP Fig/NNP",
            "0 :mode 0, 1-2 :op1 1-2, 1-2 :op2 1-2, 0 :ARG0 0, 0 :ARG1 1-2, 1-2 :name 1-2",
            "(t / try-01 :mode imperative :ARG0 (y / you)"
            ' :ARG1 (r / restaurant :name (n / name :op1 "Blue" :op2 "Fig")))',
        ),
        (
            "waited/VBD two/CD hours/NNS",
            "1-2 :quant 1-2, 0 :duration 1-2, 1-2 :unit 1-2",
            "(w / wait-01 :duration (t / temporal-quantity :quant 2 :unit (h / hour)))",
        ),
        (
            "cheapest/JJS noodles/NNS",
            "1 :ARG1-of 0, 0 :ARG2 0, 0 :ARG1 1, 0 :ARG3 0",
            "(n / noodle :ARG1-of (h / have-degree-91 :ARG2 (c / cheap-02 :ARG1 n)"
            " :ARG3 (m / most)))",
        ),
        (
            "my/PRP$ sister/NN",
            "1 :ARG0-of 1, 1 :ARG1 0, 1 :ARG2 1",
            "(p / person :ARG0-of (h / have-rel-role-91 :ARG1 (i / i) :ARG2 (s / sister)))",
        ),
        (
            "tiny/JJ plastic/NN cups/NNS ,/, plates/NNS",
            "3 :op1 2, 2 :mod 0, 2 :mod 1, 3 :op2 4, 4 :mod 0",
            "(a / and :op1 (c / cup :mod (t / tiny) :mod (p / plastic))"
            " :op2 (l / plate :mod (t2 / tiny)))",
        ),
    ],
)
def test_word_edges_become_the_graph_that_they_came_from(lexicon, tagged, edges, expected):
    given = review(tagged, edges)
    graph = assemble(given.words, given.tags, given.edges, lexicon, given.name_type)
    assert meaning(graph) == meaning(expected)


def test_a_swapped_word_has_the_same_tag_and_roles():
    reviews = [
        review("the/DT soup/NN is/VBZ tasty/JJ", "3 :domain 1"),
        review("the/DT fan/NN is/VBZ good/JJ", "3 :ARG1 1"),
    ]
    swapper = WordSwapper(reviews, seed=0)
    variants = {" ".join(swapper.variant(reviews[0]).words) for _ in range(50)}
    assert variants == {"the soup is tasty", "the fan is tasty"}


def test_smatch_counts_a_failed_parse_as_finding_nothing():
    gold = [penman.decode("(f / food :mod (g / good))")] * 2
    scores = smatch([{"amr": "(x / food :mod (y / bad))"}, {"amr": None}], gold)
    assert (scores["precision"], scores["recall"]) == (3 / 4, 3 / 8)


def test_the_saved_adapter_is_the_model_that_was_trained(tmp_path, monkeypatch):
    base = str(tmp_path / "base")
    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    tokenizer.save_pretrained(base)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    torch.manual_seed(0)
    untrained = T5ForConditionalGeneration(T5Config(decoder_start_token_id=0, **shape)).eval()
    untrained.save_pretrained(base)
    pairs = [("good food", "( food :ARG1-of ( good-02 ) )"), ("wine", "( wine )")]
    write_pairs(tmp_path, {"train": pairs, "dev": pairs})
    trained = []
    monkeypatch.setattr(training, "_report", lambda model, *_: trained.append(model))
    monkeypatch.setattr(training, "best_device", lambda: torch.device("cpu"))
    recipe = training.Recipe(base, 2, 0.01, 100, epochs=30, max_seconds=float("inf"), seed=0)

    training.train(tmp_path, tmp_path / "out", recipe, start=0)

    pieces = adapter_card(tmp_path / "out")["pieces"]
    examples = training.Examples(pairs, tokenizer, pieces, torch.device("cpu"))
    ((source, target),) = examples.batches(100, random.Random(0))
    labels = target.masked_fill(target == 0, -100)
    before, after, loaded = (
        model.float().eval()(source, source != 0, labels=labels)
        for model in (untrained, trained[-1], load_adapter(tmp_path / "out")[0])
    )
    assert after.loss < before.loss - 2
    taught = target.unique()
    assert torch.allclose(loaded.logits[..., taught], after.logits[..., taught], atol=0.1)


@pytest.mark.slow
def test_nothing_held_out_is_taught(mirror):
    taught = {sentence_key(source) for source, _ in teaching_pairs(mirror, 0)["train"]}
    prince, gold_ids = little_prince(mirror), leamr_gold_ids(mirror)
    aligned = [graph for graph in prince["train"] if graph.metadata["id"] in gold_ids]
    held_out = {sentence_key(graph.metadata["snt"]) for graph in (*aligned, *prince["test"])}
    assert len(aligned) == 73
    assert not taught & held_out
    assert not list(filter(held_out_filter(mirror), taught))
