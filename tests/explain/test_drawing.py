import itertools

import pytest

from cmvfuse.explain.drawing import draw
from cmvfuse.explain.marks import stretches
from cmvfuse.explain.reviews import Sentence
from cmvfuse.formats.results import AspectPrediction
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
    sentence = Sentence("The battery life, 😍", start=10)
    aspects = [
        AspectPrediction("battery life", 14, 26, "positive", {}),
        AspectPrediction("battery", 14, 21, "negative", {}),
        AspectPrediction("😍 ", 28, 30, "neutral", {}),
    ]
    assert list(stretches(sentence, aspects)) == [
        ("The ", None, []),
        ("battery", "negative", ["negative"]),
        (" life", "positive", ["positive"]),
        (", ", None, []),
        ("😍", "neutral", ["neutral"]),
    ]
