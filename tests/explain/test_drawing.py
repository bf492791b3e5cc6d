import itertools

import numpy as np
import pytest
from scipy.sparse import csgraph

from cmvfuse.explain.drawing import draw
from cmvfuse.explain.marks import stretches
from cmvfuse.explain.paths import graphs, shortest_path
from cmvfuse.explain.reviews import Sentence, Verdict
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction
from tests import tiny

ROWS = [
    row | {"relations": [f"of{word}" for word in range(len(row["words"]))]}
    for row in tiny.random_sentences([2, 3, 7, 15, 60], seed=4)
]


def word_at(drawing, x):
    [index] = [i for i, w in enumerate(drawing.words) if w.left <= x <= w.left + w.width]
    return index


@pytest.mark.parametrize("row", ROWS, ids=lambda row: str(len(row["words"])))
def test_the_parses_can_be_read_back_from_the_shapes(row):
    drawing = draw(row, [])
    read = {
        view: sorted((word_at(drawing, s.start), s.label, word_at(drawing, s.end)) for s in shapes)
        for view, shapes in drawing.views.items()
    }
    assert read == {
        "dependency": sorted(
            (head - 1 if head else word, f"of{word}", word)
            for word, head in enumerate(row["heads"])
        ),
        "constituency": sorted((c["start"], c["label"], c["end"] - 1) for c in row["constituents"]),
        "amr": sorted((e["source"], e["role"], e["target"]) for e in row["amr_edges"]),
    }


def test_no_two_shapes_run_along_each_other():
    for row in ROWS:
        for shapes in draw(row, []).views.values():
            for first, second in itertools.combinations(shapes, 2):
                left, right = sorted(sorted((shape.start, shape.end)) for shape in (first, second))
                assert first.y != second.y or left[1] < right[0]


def test_overlapping_aspects_are_all_marked():
    aspects = [
        AspectPrediction("battery life", 14, 26, "positive", {}),
        AspectPrediction("battery", 14, 21, "negative", {}),
        AspectPrediction("😍 ", 28, 30, "neutral", {}),
    ]
    opinions = [OpinionPrediction("The", 10, 13, "negative", 1, None)]
    sentence = Sentence("The battery life, 😍", 10, None, list(map(Verdict, aspects)), opinions)
    assert list(stretches(sentence)) == [
        ("The", None, [], "negative"),
        (" ", None, [], None),
        ("battery", "negative", ["negative"], None),
        (" life", "positive", ["positive"], None),
        (", ", None, [], None),
        ("😍", "neutral", ["neutral"], None),
    ]


@pytest.mark.parametrize("view", ["dependency", "amr"])
def test_a_path_is_unbroken_and_the_shortest(view):
    links, count = graphs(ROWS[3])[view], len(ROWS[3]["words"])
    edges = np.zeros((count, count))
    for source, _, target in links:
        edges[source, target] = 1
    lengths = csgraph.shortest_path(edges, directed=False)
    for start, goal in itertools.product(range(count - 1), repeat=2):
        steps = shortest_path(links, range(start, start + 2), range(goal, goal + 1))
        assert len(steps) == np.nan_to_num(lengths[start : start + 2, goal].min(), posinf=0)
        assert all(step.word == after.origin for step, after in itertools.pairwise(steps))
        assert not steps or (steps[0].origin - start in (0, 1) and steps[-1].word == goal)
