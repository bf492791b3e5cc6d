import dataclasses
import itertools
import math
import time

import pytest
import torch

from cmvfuse.pipeline.biaffine.folder import load_parser
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.imported.corpora.brackets import parse_trees
from cmvfuse.pipeline.rebuild import held_out
from cmvfuse.pipeline.rebuild.syntax.batches import Examples
from cmvfuse.pipeline.rebuild.syntax.corpus import build_corpus, join_hyphenated
from cmvfuse.pipeline.rebuild.syntax.learner import Learner, pair_losses, probabilities
from cmvfuse.pipeline.rebuild.syntax.measures import MEASURES, attachment_scores, bracket_scores
from cmvfuse.pipeline.rebuild.syntax.recipes import RECIPES
from cmvfuse.pipeline.rebuild.syntax.trainer import train_parser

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
CORPUS = {"gold": ROWS, "raw": [{"words": ["plain", "zip"]}]} | {f"dev_{t}": ROWS for t in RECIPES}


def small_recipe(task, encoder, **changes):
    values = {"encoder": str(encoder), "rank": 4, "shares": {"gold": 4, "raw": 1}}
    return dataclasses.replace(RECIPES[task], **values | changes)


@pytest.mark.parametrize("task", RECIPES)
def test_a_trained_folder_gives_back_its_training_sentences(tmp_path, tiny_encoder, task):
    recipe = small_recipe(task, tiny_encoder, epochs=50, learning_rate=0.02, word_masking=0)
    reported = train_parser(CORPUS, recipe, tmp_path, math.inf)
    reloaded = MEASURES[task](load_parser(tmp_path, task)(ROWS), ROWS)
    assert set(reported.values()) == set(reloaded.values()) == {1}


def test_a_run_that_is_out_of_time_still_saves(tmp_path, tiny_encoder):
    recipe = small_recipe("dependency", tiny_encoder, epochs=10**9)
    train_parser(CORPUS, recipe, tmp_path, time.monotonic())
    assert len(load_parser(tmp_path, "dependency")(ROWS)[0]["heads"]) == 4


def test_every_tensor_follows_the_device(tiny_encoder):
    recipe = small_recipe("amr_direct", tiny_encoder)
    examples = Examples(CORPUS, recipe.shares, word_splitter(recipe.encoder))
    learner = Learner(recipe, examples.labels).to("meta")
    batch = examples.batch([0, 1, 2], torch.device("meta"))
    learner(batch, learner.guess(batch), trust=1, crf=False).sum().backward()
    missed = [name for name, p in learner.named_parameters() if p.requires_grad and p.grad is None]
    assert missed == ["_scorers.amr_direct.threshold"]


def test_the_edge_loss_is_a_choice_among_three_for_each_pair():
    scores = torch.randn(1, 3, 3, generator=torch.Generator().manual_seed(0))
    targets = torch.zeros(1, 3, 3)
    targets[0, 2, 0] = 1
    expected, chances = 0, probabilities("amr_direct", scores)[0]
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
