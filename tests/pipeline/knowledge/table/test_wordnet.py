"""The default table, trained once on the full WordNet."""

import shutil
import sys

import numpy as np
import pytest

from cmvfuse.errors import InputError
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.knowledge.lemmas import find_row
from cmvfuse.pipeline.knowledge.table.build import build_table
from cmvfuse.pipeline.knowledge.table.wordnet import default_wordnet, read_graph
from cmvfuse.settings.pipeline import KnowledgeSettings


@pytest.fixture(scope="module")
def built():
    return build_table(KnowledgeSettings())


@pytest.fixture(scope="module")
def lemma(built):
    table, _ = built
    rows = {word: row for row, word in enumerate(table.words)}
    return lambda word: [*table.words[(at := find_row(word, rows, table.forms)) : at + 1], None][0]


@pytest.fixture(scope="module")
def cosine(built):
    table, _ = built

    def between(*words):
        a, b = (table.vectors[table.words.index(word)].astype(float) for word in words)
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    return between


def test_all_of_wordnet_is_read_without_importing_wn(built):
    synsets, noun_categories, verb_categories = 117_659, 26, 15  # From WordNet 3.0's manual.
    assert built[1]["entities"] == synsets + noun_categories + verb_categories
    assert "wn" not in sys.modules


def test_the_table_is_small_enough_to_bundle(built, tmp_path):
    built[0].save(tmp_path)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 3_000_000


@pytest.mark.parametrize(
    ("word", "like", "unlike"),
    [
        ("delicious", "scrumptious", "keyboard"),
        ("rude", "impolite", "polite"),
        ("slow", "sluggish", "fast"),
        ("cheap", "inexpensive", "expensive"),
        ("pizza", "sandwich", "waiter"),
        ("ate", "eat", "goddess"),
    ],
)
def test_like_words_have_like_vectors(cosine, word, like, unlike):
    assert cosine(word, like) > cosine(word, unlike) + 0.2


def test_forms_reach_their_lemmas(lemma):
    pairs = """
        Prices:price dishes:dish passes:pass wines:wine waited:wait hoped:hope wined:wine went:go
        children:child tastier:tasty nicest:nice cookies:cookie Cafés:cafe chef’s:chef n't:not
        take-out:takeout leaves:leaf DELICIOUS:delicious blogged:blog
    """
    expected = dict(pair.split(":") for pair in pairs.split())
    assert {word: lemma(word) for word in expected} == expected


@pytest.mark.parametrize("words", ["a in was It is has as us I me are or ca wo its this it's 's ."])
def test_function_words_have_no_row(lemma, words):
    assert [word for word in words.split() if lemma(word)] == []


def test_rest14s_content_words_are_covered(lemma, mirror):
    """By the published tags, so that our own list of function words cannot flatter the share."""
    auxiliaries = "be am is are was were been being 's 're 'm have has had 've do does did".split()  # noqa: SIM905
    words = [
        word
        for row in read_published(mirror / "parses_emgf/Restaurants/train_new.json.gz")
        for word, tag in zip(row["words"], row["tags"], strict=True)
        if tag.startswith(("NN", "VB", "JJ", "RB")) and word.lower() not in auxiliaries
    ]
    assert sum(lemma(word) is not None for word in words) / len(words) >= 0.90


def test_a_damaged_line_is_named(tmp_path):
    shutil.copy(default_wordnet() / "data.adv", tmp_path / "data.noun")
    lines = (tmp_path / "data.noun").read_text().splitlines()
    (tmp_path / "data.noun").write_text("\n".join([*lines[:40], lines[40][:20]]))
    with pytest.raises(InputError, match=r"data\.noun:41: the line is not in WordNet's format"):
        read_graph(tmp_path)
