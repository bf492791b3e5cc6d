import itertools
import random

import nltk
import pytest
import torch
from supar.modules import MLP, Biaffine
from supar.structs import DependencyCRF
from supar.utils.transform import CoNLL, Tree

from cmvfuse.pipeline.biaffine.binary_trees import binarise, phrases
from cmvfuse.pipeline.biaffine.eisner import projective_heads
from cmvfuse.pipeline.biaffine.heads import ArcScorer, EdgeScorer, best_heads, best_spans
from cmvfuse.pipeline.biaffine.scorer import IMPOSSIBLE
from cmvfuse.pipeline.imported.corpora.brackets import write_tree
from tests.tiny import random_tree

LENGTHS = [4, 1, 3, 2] * 10


def random_scorer(kind):
    torch.manual_seed(0)
    scorer = kind(8, ["a", "b", "c"])
    for weight in (scorer.pair.weight, scorer.label.weight):
        torch.nn.init.normal_(weight)
    return scorer.requires_grad_(False)


def binary_trees(start, end):
    if end - start == 1:
        yield [(start, end)]
    for cut in range(start + 1, end):
        for left, right in itertools.product(binary_trees(start, cut), binary_trees(cut, end)):
            yield [(start, end), *left, *right]


def test_heads_are_the_greedy_tree_or_else_the_best_projective_one():
    lengths = torch.tensor(LENGTHS)
    scores = random_scorer(ArcScorer)(torch.randn(len(LENGTHS), 5, 8), lengths)
    repaired = 0
    for chart, heads, n in zip(scores, best_heads(scores, lengths).tolist(), LENGTHS, strict=True):
        expected = chart[1 : n + 1].argmax(-1).tolist()
        if not CoNLL.istree(expected):
            repaired += 1
            every = map(list, itertools.product(range(n + 1), repeat=n))
            expected = max(
                (tree for tree in every if CoNLL.istree(tree, proj=True)),
                key=lambda tree: sum(chart[word, head] for word, head in enumerate(tree, 1)),
            )
        assert heads[1 : n + 1] == expected
    assert 0 < repaired < len(LENGTHS)


def test_spans_are_the_best_binary_tree_in_preorder():
    scores = torch.randn(len(LENGTHS), 5, 5, generator=torch.Generator().manual_seed(0))
    expected = [
        [row, *span]
        for row, length in enumerate(LENGTHS)
        for span in max(binary_trees(0, length), key=lambda t: sum(scores[row][s] for s in t))
    ]
    assert best_spans(scores, torch.tensor(LENGTHS)).T.tolist() == expected


def test_projective_trees_are_those_of_supars_decoder():
    lengths = torch.tensor([1, 2, 7, 19, 30, 30])
    scores = torch.randn(6, 31, 31, generator=torch.Generator().manual_seed(0))
    expected = DependencyCRF(scores.clone(), lengths).argmax
    assert projective_heads(scores.numpy(), lengths.tolist()).tolist() == expected.tolist()


def test_pairs_get_the_scores_of_supars_layers():
    scorer, states = random_scorer(ArcScorer), torch.randn(2, 4, 8)

    def like(ours, theirs):
        theirs.load_state_dict(ours.state_dict())
        return theirs

    left, right = (
        like(side, MLP(8, 256))(states) for side in (scorer.pair_left, scorer.pair_right)
    )
    arcs = like(scorer.pair, Biaffine(256, scale=0.25, bias_y=False))(left, right)
    for weight in scorer.distance.parameters():
        weight.zero_()
    scores = scorer(states, torch.tensor([3, 3]))
    torch.testing.assert_close(scores[scores > IMPOSSIBLE], arcs[scores > IMPOSSIBLE])

    labels = like(scorer.label, Biaffine(64, 3))
    full = labels(scorer.label_left(states), scorer.label_right(states)).permute(0, 2, 3, 1)
    pairs = torch.tensor([[0, 1, 1], [1, 3, 0], [2, 0, 3]])
    torch.testing.assert_close(scorer.label_scores(states, pairs), full[tuple(pairs)])
    pairs = torch.cartesian_prod(*map(torch.arange, full.shape[:3])).T
    assert scorer.best_labels(states, pairs) == ["abc"[best] for best in full.argmax(-1).flatten()]


def test_edges_are_the_pairs_likelier_than_the_threshold_in_their_better_direction():
    scorer, states = random_scorer(EdgeScorer), torch.randn(2, 7, 8)
    scorer.threshold.fill_(0.4)
    scores = scorer(states, torch.tensor([6, 3]))
    assert (scores[1, 4:] == IMPOSSIBLE).all()
    for chart, row, length in zip(scores, scorer.decode(states, [6, 3]), (6, 3), strict=True):
        expected = []
        for a, b in itertools.permutations(range(1, length + 1), 2):
            no_edge, forward, backward = torch.tensor([0, chart[a, b], chart[b, a]]).softmax(0)
            if 1 - no_edge > 0.4 and forward > backward:
                expected.append((a - 1, b - 1))
        assert [(edge["source"], edge["target"]) for edge in row["amr_edges"]] == expected
        assert expected


@pytest.mark.parametrize("length", [1, 2, 5, 12, 30])
def test_binarising_agrees_with_supar_and_is_undone(length):
    tree = random_tree(random.Random(length), 0, length)
    tree = [phrase | {"label": f"P{at}"} for at, phrase in enumerate(tree)]
    spans = binarise(tree, length)
    theirs = Tree.binarize(nltk.Tree.fromstring(write_tree(["w"] * length, tree)))
    assert [span[:2] for span in spans] == [span[:2] for span in Tree.factorize(theirs[0])]
    assert phrases(spans) == phrases(Tree.factorize(theirs[0])) == tree
