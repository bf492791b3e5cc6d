"""Eq 1 to 3, from parses through shards to a batch, against loops over the paper's definitions."""

import math
import random

import numpy as np
import pytest

from cmvfuse.errors import InputError
from cmvfuse.formats.roles import ROLES
from cmvfuse.model.data.windows import place_windows
from tests import tiny

STORED = {
    ":ARG0": ":ARG0",
    ":ARG1-of": ":ARG1",
    ":mod": ":mod",
    ":prep-with": "with",
    ":consist-of": ":consist-of",
    ":novel": "unknown",
}


def eq1(row):
    count = len(row["words"])
    matrix = [["self" if i == j else "none" for j in range(count)] for i in range(count)]
    for edge in row["amr_edges"] or []:
        i, j = edge["source"], edge["target"]
        if edge["role"] == ":ARG1-of":
            i, j = j, i
        matrix[i][j] = STORED[edge["role"]]
    return np.array([[ROLES.index(role) for role in line] for line in matrix])


def eq2(row):
    words = range(len(row["words"]))
    heads = row["heads"] or [0] * len(words)
    return np.array(
        [[i == j or heads[i] == j + 1 or heads[j] == i + 1 for j in words] for i in words]
    )


def eq3(row, layers):
    tree, words = row["constituents"] or [], range(len(row["words"]))

    def height(place):
        inside = [
            later
            for later in range(place + 1, len(tree))
            if tree[place]["start"] <= tree[later]["start"] < tree[place]["end"]
        ]
        return 1 + max(map(height, inside), default=0)

    heights = [height(place) for place in range(len(tree))]

    def together(i, j, depth):
        return i == j or any(
            node["start"] <= min(i, j) and max(i, j) < node["end"] and tall <= depth
            for node, tall in zip(tree, heights, strict=True)
        )

    below_root = sum(not together(0, words[-1], d) for d in range(1, max(heights, default=0) + 1))
    depths = [math.ceil(k * below_root / layers) for k in range(1, layers + 1)]
    return np.array([[[together(i, j, d) for j in words] for i in words] for d in depths])


def padded(matrix, size):
    return np.pad(matrix, [(0, 0)] * (matrix.ndim - 2) + [(0, size - matrix.shape[-1])] * 2)


@pytest.mark.parametrize("layers", [1, 3, 8])
def test_matrices_follow_their_equations(tiny_encoder, layers):
    rows = tiny.random_sentences([2, 5, 9, 4, 12, 7])
    rows[3] |= {"heads": None, "constituents": None, "amr_edges": None, "knowledge_rows": None}
    model = tiny.tiny_model(
        tiny_encoder, network__reads="sentence", network__layers__constituency=layers
    )
    batch = tiny.whole_batch(model, rows, step=4)
    size = batch.word_mask.shape[1]
    for place, row in enumerate(rows):
        assert (batch.graphs["amr"][place].numpy() == padded(eq1(row), size)).all()
        assert (batch.graphs["dependency"][place].numpy() == padded(eq2(row), size)).all()
        assert (batch.graphs["constituency"][place].numpy() == padded(eq3(row, layers), size)).all()
        known = row["knowledge_rows"] or []
        assert batch.knowledge_rows[place].tolist() == known + [-1] * (size - len(known))


@pytest.mark.parametrize(
    "name", ["sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"]
)
def test_a_pair_has_the_pieces_that_the_tokenizer_gives(tiny_encoder, name):
    from cmvfuse.model.data.pieces import WordTokenizer
    from cmvfuse.nn.pretrained import load_tokenizer

    model = tiny.tiny_model(tiny_encoder)
    tokenizer = load_tokenizer(name)
    model.tokenizer = WordTokenizer(tokenizer, pair=True)
    rows = tiny.random_sentences([6, 11])
    batch = tiny.whole_batch(model, rows)
    pairs = [(f" {r['sentence']}", f" {a['term']}") for r in rows for a in r["aspects"]]
    expected = tokenizer(pairs, padding=True, return_token_type_ids=True)
    assert batch.pieces.tolist() == expected["input_ids"]
    assert batch.segments.tolist() == expected["token_type_ids"]
    assert batch.piece_mask.tolist() == expected["attention_mask"]
    for place in range(len(pairs)):
        words = zip(expected.word_ids(place), expected.sequence_ids(place), strict=True)
        assert batch.piece_words[place].tolist() == [w if part == 0 else -1 for w, part in words]


@pytest.mark.parametrize("reads", ["pair", "sentence"])
@pytest.mark.parametrize("lengths", [[90], [10, 14, 3, 40, 12, 9]])
def test_windows_hold_their_aspects_and_graphs_are_cut_to_match(tiny_encoder, reads, lengths):
    draw = random.Random(4)
    rows = [tiny.random_sentence(draw, i, length, text_index=0) for i, length in enumerate(lengths)]
    rows[0]["aspects"][0]["word_end"] += 4
    model = tiny.tiny_model(tiny_encoder, network__reads=reads, network__max_length=32)
    corpus = model.read(tiny.features(rows))
    windows = place_windows(corpus, model.tokenizer, model.network.settings)
    batch = tiny.whole_batch(model, rows)

    total = sum(len(row["words"]) for row in rows)
    amr, dependency = np.zeros((2, total, total), int)
    spans, first = [], 0
    for row in rows:
        block = slice(first, first + len(row["words"]))
        amr[block, block], dependency[block, block] = eq1(row), eq2(row)
        spans += [
            list(range(first + a["word_start"], first + a["word_end"])) for a in row["aspects"]
        ]
        first = block.stop
    seen = []
    for place, (start, end) in enumerate(zip(windows.starts, windows.ends, strict=True)):
        size = batch.word_mask.shape[1]
        assert (batch.graphs["amr"][place].numpy() == padded(amr[start:end, start:end], size)).all()
        assert (
            batch.graphs["dependency"][place].numpy()
            == padded(dependency[start:end, start:end], size)
        ).all()
        seen += [(start + np.flatnonzero(a)).tolist() for a in batch.aspect_words[place] if a.any()]
    assert seen == spans
    assert windows.cut.all() and windows.lengths.min() >= 28 and windows.lengths.max() <= 32
    if reads == "sentence":
        assert (batch.tags >= 0).sum() == total


def test_an_aspect_longer_than_the_window_is_kept_whole_up_to_the_encoders_limit(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__max_length=16)
    (row,) = tiny.random_sentences([600])
    row["aspects"] = [row["aspects"][0] | {"word_start": 5, "word_end": 45}]
    assert tiny.whole_batch(model, [row]).aspect_words.sum() == 40
    row["aspects"][0]["word_end"] = 600
    with pytest.raises(InputError, match="longer than the 512"):
        tiny.whole_batch(model, [row])


def test_random_graphs_keep_each_sentences_degrees_but_not_its_edges(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, network__reads="sentence")
    rows = tiny.random_sentences([9, 14, 11])
    real = tiny.whole_batch(model, rows)
    model = tiny.tiny_model(tiny_encoder, network__reads="sentence", train__random_graphs=True)
    control = tiny.whole_batch(model, rows)
    for view in ("amr", "dependency", "constituency"):
        before, after = real.graphs[view], control.graphs[view]
        assert not before.equal(after)
        assert before.sum(-1).sort().values.equal(after.sum(-1).sort().values)
