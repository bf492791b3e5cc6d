import dataclasses
import itertools

import pytest
import torch

from cmvfuse.errors import InputError
from cmvfuse.pipeline.biaffine.loading import BUNDLED_PARSER
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.imported.corpora.brackets import parse_trees
from cmvfuse.pipeline.rebuild import held_out
from cmvfuse.pipeline.rebuild.syntax import fitting
from cmvfuse.pipeline.rebuild.syntax.batches import Examples
from cmvfuse.pipeline.rebuild.syntax.corpus import build_corpus, join_hyphenated
from cmvfuse.pipeline.rebuild.syntax.learner import Learner, edge_chances, pair_losses
from cmvfuse.pipeline.rebuild.syntax.measures import MEASURES, attachment_scores, bracket_scores
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe
from cmvfuse.pipeline.rebuild.syntax.trainer import train_parser
from cmvfuse.system.files import read_json

TREES = ["(S (NP (D the) (N soup)) (VP (V was) (J great)))", "(NP (J awful) (N tent))"]
ANNOTATIONS = [
    {"heads": [2, 4, 4, 0], "relations": ["det", "nsubj", "cop", "root"], "amr_edges": [(3, 1)]},
    {"heads": [2, 0], "relations": ["amod", "root"], "amr_edges": [(1, 0)]},
]
ROWS = [
    tree
    | more
    | {"amr_edges": [{"source": a, "role": ":mod", "target": b} for a, b in more["amr_edges"]]}
    for tree, more in zip(parse_trees(TREES), ANNOTATIONS, strict=True)
]
CORPUS = {"gold": ROWS, "raw": [{"words": ["plain", "zip"]}]} | {f"dev_{t}": ROWS for t in MEASURES}


def small_recipe(encoder, **changes):
    shares = {"gold": 4, "raw": 1}
    return Recipe(shares, shares | {"raw": 2}, 2, encoder=str(encoder), rank=4, **changes)


def test_a_trained_folder_gives_back_its_training_sentences(tmp_path, tiny_encoder):
    recipe = small_recipe(tiny_encoder, steps=60, learning_rate=0.02, word_masking=0)
    scores = train_parser(CORPUS, recipe, tmp_path)
    assert scores["dependency"]["las"] == 1
    assert scores["constituency"]["f1"] == scores["amr_direct"]["f1"] == 1


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, tiny_encoder, monkeypatch):
    def interrupt(message):
        raise KeyboardInterrupt

    recipe = small_recipe(tiny_encoder, steps=7, batch_pieces=12)
    train_parser(CORPUS, recipe, tmp_path / "unbroken")
    monkeypatch.setattr(fitting, "_CHECKPOINT_STEPS", 4)
    monkeypatch.setattr(fitting, "note", interrupt)  # Which follows each checkpoint.
    with pytest.raises(KeyboardInterrupt):
        train_parser(CORPUS, recipe, tmp_path / "resumed")
    with pytest.raises(InputError, match="another recipe"):
        train_parser(CORPUS, dataclasses.replace(recipe, seed=2), tmp_path / "resumed")
    train_parser(CORPUS, recipe, tmp_path / "resumed")
    unbroken, resumed = (read_json(path) for path in tmp_path.glob("*/checksums.json"))
    assert unbroken == resumed
    assert not list(tmp_path.glob("*.checkpoint"))


def test_the_default_recipe_made_the_bundled_parser():
    assert read_json(BUNDLED_PARSER / "training.json")["recipe"] == dataclasses.asdict(Recipe())


def test_every_tensor_follows_the_device(tiny_encoder):
    recipe = small_recipe(tiny_encoder)
    examples = Examples(CORPUS, recipe.shares, word_splitter(recipe.encoder))
    learner = Learner(recipe, examples.labels).to("meta")
    batch = examples.batch([2, 0, 1], torch.device("meta"))
    assert batch.unannotated == [0]
    losses = learner(batch, learner.guess_edges(batch), trust=1, crf=False)
    assert losses.keys() == {*MEASURES, "tags", "guesses"}
    sum(losses.values()).backward()
    missed = [name for name, p in learner.named_parameters() if p.requires_grad and p.grad is None]
    assert missed == ["parser.amr_direct.threshold"]


def test_the_edge_loss_is_a_choice_among_three_for_each_pair():
    scores = torch.randn(1, 3, 3, generator=torch.Generator().manual_seed(0))
    targets = torch.zeros(1, 3, 3)
    targets[0, 2, 0] = 1
    expected, chances = 0, edge_chances(scores)[0]
    for a, b in itertools.combinations(range(3), 2):
        outcomes = torch.tensor([0, scores[0, a, b], scores[0, b, a]]).softmax(0)
        expected -= outcomes[2 if (a, b) == (0, 2) else 0].log()
        torch.testing.assert_close(outcomes[1:], torch.stack([chances[a, b], chances[b, a]]))
    losses = pair_losses("amr_direct", scores, targets)[0].fill_diagonal_(0)
    torch.testing.assert_close(losses.sum(), expected)


def test_hyphenated_words_are_joined_under_their_own_head():
    words = ["a", "well", "-", "made", "tent", "-", "wow"]
    relations = ["det", "advmod", "punct", "amod", "root", "punct", "discourse"]
    row = {"words": words, "heads": [5, 4, 2, 5, 0, 7, 5], "relations": relations}
    assert join_hyphenated(row, [False] * 7) is None
    assert join_hyphenated(row, [False, True, True, False, False, False, False]) == {
        "words": ["a", "well-made", "tent", "-", "wow"],
        "heads": [3, 3, 0, 5, 3],
        "relations": ["det", "amod", "root", "punct", "discourse"],
    }


def test_attachment_scores_count_every_word():
    gold = {"heads": [2, 0, 2, 2], "relations": ["nmod:poss", "root", "obj", "punct"]}
    ours = {"heads": [2, 0, 2, 3], "relations": ["nmod", "root", "iobj", "punct"]}
    assert attachment_scores([ours, None], [gold, gold]) == {"uas": 3 / 8, "las": 2 / 8}


def test_bracket_scores_equal_supars():
    import nltk
    from supar.utils.metric import SpanMetric
    from supar.utils.transform import Tree

    gold = "(TOP (S (NP (NP (N a)) (, ,)) (VP (V b) (PRT (R c)) (NP (D d) (N e))) (. .)))"
    ours = "(TOP (S (NP (N a)) (X (, ,)) (VP (V b) (ADVP (R c)) (D d) (NP (N e)) (. .))))"
    rules = {"TOP", ",", ":", "``", "''", "."}, {"ADVP": "PRT"}
    theirs = SpanMetric()
    theirs(*([Tree.factorize(nltk.Tree.fromstring(tree), *rules)] for tree in (ours, gold)))
    scores = bracket_scores(list(parse_trees([ours])), list(parse_trees([gold])))
    assert scores == pytest.approx({"precision": theirs.lp, "recall": theirs.lr, "f1": theirs.lf})
    assert 0 < scores["f1"] < 1


@pytest.mark.slow
def test_no_test_or_validation_sentence_is_trained_on(mirror):
    corpus, is_test = build_corpus(mirror), held_out.held_out_filter(mirror)
    train, dev = set(), set()
    for source, rows in corpus.items():
        (dev if source.startswith("dev_") else train).update(" ".join(r["words"]) for r in rows)
    assert len(train) > 30_000
    assert not train & dev
    assert not any(map(is_test, train))
