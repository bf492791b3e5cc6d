"""Typed views, from parses through shards to a batch, against searches of each graph."""

import random
from itertools import product

import pytest

from cmvfuse.formats.roles import ROLES, SELF, UNKNOWN
from cmvfuse.formats.syntax_labels import PHRASES, RELATIONS
from cmvfuse.model.data.paths import LABELS, LONGEST_PATH, PATH_IDS
from tests import tiny
from tests.model.data.test_matrices import eq1

KNOWN = {"nsubj": "nsubj", "amod": "amod", "obl:agent": "obl", "NP": "NP", "VP": "VP"}
KNOWN |= {"ADJP-PRD": "ADJP"}
OWN = LABELS // 2


@pytest.fixture(scope="module")
def parsed(tiny_encoder):
    rows = tiny.random_sentences([2, 5, 16, 9, 22])
    ring = enumerate([":mod", ":ARG0", ":novel", ":ARG1-of", ":prep-with", ":mod"])
    rows[2]["amr_edges"] = [{"source": i, "role": r, "target": (i + 1) % 6} for i, r in ring]
    return rows, tiny.whole_batch(tiny.tiny_model(tiny_encoder, network__reads="sentence"), rows, 8)


def labelled_edges(row, view):
    if view == "amr":
        matrix = eq1(row)
        return {cell: matrix[cell] for cell in zip(*(matrix > SELF).nonzero(), strict=True)}
    pairs = enumerate(zip(row["heads"], row["relations"], strict=True))
    return {
        (head - 1, word): RELATIONS.index(KNOWN.get(name, "unknown"))
        for word, (head, name) in pairs
        if head
    }


def shortest_paths(edges, start):
    """Every shortest path to each word in reach, as its steps' labels."""
    steps = [(a, b, label) for (a, b), label in edges.items()]
    steps += [(b, a, label + LABELS) for (a, b), label in edges.items()]
    found, front = {start: [[]]}, {start: [[]]}
    for _ in range(LONGEST_PATH):
        further = {}
        for here, there, label in steps:
            if here in front and there not in found:
                further.setdefault(there, []).extend([*path, label] for path in front[here])
        found, front = found | further, further
    return {word: paths for word, paths in found.items() if word != start}


@pytest.mark.parametrize("view", ["dependency", "amr"])
def test_a_path_has_its_first_and_last_label_and_its_length(parsed, view):
    rows, batch = parsed
    for row, ids in zip(rows, batch.paths[view], strict=True):
        edges = labelled_edges(row, view)
        paths = [shortest_paths(edges, word) for word in range(len(ids))]

        def first(i, j, paths=paths):
            return max(path[0] * (path[0] % LABELS != UNKNOWN) for path in paths[i][j])

        for i, j in product(range(len(ids)), repeat=2):
            expected = [0, 0, 0]
            if j in paths[i]:
                last = first(j, i) and 2 * LABELS + first(j, i)
                expected = [first(i, j), last, 4 * LABELS + len(paths[i][j][0])]
            assert ids[i, j].tolist() == expected


@pytest.mark.parametrize("view", ["dependency", "amr"])
def test_a_word_has_its_own_labels_its_dependents_and_its_heads(parsed, view):
    rows, batch = parsed
    for row, types in zip(rows, batch.word_types[view], strict=True):
        edges = labelled_edges(row, view)
        named = [(*edge, label) for edge, label in edges.items() if label != UNKNOWN]
        for word, found in enumerate(types):
            expected = {label for _, to, label in named if to == word}
            expected |= {LABELS + label for head, _, label in named if head == word}
            expected |= {2 * LABELS + label for _, to, label in named if (to, word) in edges}
            assert set(found.nonzero()[:, 0].tolist()) == expected


def test_two_words_have_the_smallest_phrase_over_both(parsed):
    rows, batch = parsed
    for place, row in enumerate(rows):
        tree, count = row["constituents"], len(row["words"])
        labels = [PHRASES.index(KNOWN.get(node["label"], "unknown")) for node in tree]

        def over(*words, tree=tree):
            spans = enumerate((node["start"], node["end"]) for node in tree)
            return max(at for at, (start, end) in spans if start <= min(words) <= max(words) < end)

        paths, types = batch.paths["constituency"][place], batch.word_types["constituency"][place]
        assert not (paths[count:].any() or paths[:, count:].any() or types[count:].any())
        for i, j in product(range(count), repeat=2):
            own = [labels[over(word)] + OWN * (over(word) == over(i, j)) for word in (i, j)]
            expected = [labels[over(i, j)], LABELS + own[0], 2 * LABELS + own[1]]
            assert paths[i, j].tolist() == (expected if i != j else [0, 0, 0])
            if abs(i - j) == 1:
                side = labels[over(i, j)] + OWN * (over(i) == over(i, j))
                assert types[i, labels[over(i)]] and types[i, LABELS * (1 + (j > i)) + side]
        assert (types[:count].sum(dim=-1) == 3).all()


@pytest.mark.parametrize("control", [False, True])
def test_no_path_leaves_its_sentence(tiny_encoder, control):
    draw = random.Random(1)
    rows = [tiny.random_sentence(draw, index, 6, text_index=0) for index in range(2)]
    model = tiny.tiny_model(tiny_encoder, network__reads="sentence", train__random_graphs=control)
    border = len(rows[0]["words"])
    for (ids,) in tiny.whole_batch(model, rows).paths.values():
        assert ids[:border, :border].any() and ids[border:, border:].any() and ids.max() < PATH_IDS
        assert not (ids[:border, border:].any() or ids[border:, :border].any())


def test_every_label_has_room():
    assert max(len(ROLES), len(RELATIONS), 2 * len(PHRASES)) <= LABELS
