import penman
import pytest

from cmvfuse.pipeline.amr.alignment.model import FILE_NAME, AlignerModel, Counts
from cmvfuse.pipeline.amr.alignment.stage import BUNDLED
from cmvfuse.pipeline.rebuild.aligner.corpus import Example, training_examples
from cmvfuse.pipeline.rebuild.aligner.layers import Layers, gold_layers, our_layers
from cmvfuse.pipeline.rebuild.aligner.score import compare, score_aligner
from cmvfuse.pipeline.rebuild.aligner.train import train_aligner
from cmvfuse.pipeline.rebuild.held_out import sentence_key


def example(text, graph):
    return Example(text.split(), penman.parse(graph))


LESSONS = [
    example(f"{noun} yummy", f"(n / {noun} :mod (d / delicious))")
    for noun in ("soup", "bread", "rice", "fish")
]


def test_em_learns_a_word_that_is_not_spelt_like_its_concept():
    new = example("cake really yummy", "(c / cake :mod (d / delicious))")
    yummy = (range(2, 3), frozenset({"1.1"}))
    assert yummy not in our_layers(new, AlignerModel(Counts(), {})).subgraphs
    assert yummy in our_layers(new, train_aligner(LESSONS, {}, rounds=2)).subgraphs


def test_em_learns_on_which_side_a_roles_child_lies():
    model = train_aligner(LESSONS, {}, rounds=1)
    assert model.distance_score(":mod", 1) > model.distance_score(":mod", -1)


def test_the_saved_bytes_do_not_depend_on_the_order_of_the_sentences(tmp_path):
    train_aligner(LESSONS, {}, rounds=2).save(tmp_path / "a")
    train_aligner(LESSONS[::-1], {}, rounds=2).save(tmp_path / "b")
    assert (tmp_path / "a" / FILE_NAME).read_bytes() == (tmp_path / "b" / FILE_NAME).read_bytes()


def test_a_subgraph_counts_only_with_its_exact_span_and_nodes():
    def layers(*subgraphs):
        return Layers([], {(span, frozenset(nodes)) for span, nodes in subgraphs}, set(), set())

    gold = layers((range(1), "a"), (range(1, 3), "b"), (range(3, 4), "cd"), (range(4, 5), "e"))
    found = layers((range(1), "a"), (range(1, 2), "b"), (range(3, 4), "c"))
    assert compare([found], [gold])["subgraphs"] == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7}, abs=1e-4
    )


def test_the_bundled_aligner_agrees_with_the_gold_dev_alignments(mirror):
    scores = score_aligner(AlignerModel.load(BUNDLED), mirror, "dev")
    assert scores["sentences"] == 50
    assert scores["ours"]["subgraphs"]["f1"] >= 0.95
    assert scores["ours"]["relations"]["f1"] >= 0.93
    assert scores["ours"]["reentrancies"]["f1"] >= 0.8
    assert 0.5 < scores["amrlib_rules"]["nodes"]["f1"] < scores["ours"]["nodes"]["f1"]


@pytest.mark.slow
def test_gold_sentences_are_held_out_and_their_addresses_are_ours(mirror):
    trained_on = {sentence_key(" ".join(e.words)) for e in training_examples(mirror)}
    gold = [*gold_layers(mirror, "dev"), *gold_layers(mirror, "test")]
    assert len(gold) == 107
    assert len(trained_on) > 8000
    for sentence, layers in gold:
        assert sentence_key(" ".join(sentence.words)) not in trained_on
        assert layers.spans[-1].stop == len(sentence.words)
        graph = sentence.graph
        addresses = [node.address for node in graph.nodes]
        assert all(nodes <= set(addresses) for _, nodes in layers.subgraphs)
        edges = {(addresses[edge.parent], addresses[edge.child]) for edge in graph.edges}
        assert all(ends <= edges for _, ends in layers.relations)
