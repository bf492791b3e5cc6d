import gzip

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.errors import InputError
from cmvfuse.pipeline.imported.corpora.brackets import parse_trees, read_trees, write_tree
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu


def conllu(*rows):
    return "".join(f"{n}\t{word}\t_\t_\tX\t_\t{head}\tdep\t_\t_\n" for n, word, head in rows)


def spans(row):
    return [(phrase["start"], phrase["end"], phrase["label"]) for phrase in row["constituents"]]


def test_conllu_skips_comments_and_rows_that_are_not_words(tmp_path):
    first = conllu(("1-2", "don't", "_"), (1, "do", 0), (2, "n't", 1), ("2.1", "go", "_"))
    text = f"\ufeff# newdoc\n\n# text = don't\n{first}\n\n{conllu((1, '2 1/2', 0))}"
    path = tmp_path / "trees.conllu.gz"
    path.write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    assert [(row["words"], row["heads"]) for row in read_conllu(path)] == [
        (["do", "n't"], [0, 1]),
        (["2 1/2"], [0]),
    ]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("2 b 1\n", "1 columns"),
        (conllu((3, "b", 1)), "numbered 3"),
        *((conllu((2, "b", head)), f"the head {head}") for head in ("_", 2, 3, -1)),
    ],
)
def test_a_bad_conllu_line_is_named(tmp_path, line, problem):
    (path := tmp_path / "bad.conllu").write_text("# a\n" + conllu((1, "a", 0)) + line)
    with pytest.raises(InputError, match=f"bad.conllu:3: .*{problem}"):
        list(read_conllu(path))


def test_a_file_that_is_not_utf8_is_named(tmp_path):
    (path := tmp_path / "old.ptb").write_bytes("(NP (NN café))".encode("latin-1"))
    with pytest.raises(InputError, match=r"old\.ptb cannot be read"):
        list(read_trees(path))


def test_trees_lose_traces_function_tags_and_their_wrapper():
    lines = [
        "( (S (NP-SBJ-1 (-NONE- *))\n",
        "(VP=2 (VB Try) (NP (NP (NN lamp-LRB-s-RRB-)))))) (ROOT (UH Hi))",
    ]
    first, second = parse_trees(lines)
    assert (first["words"], first["tags"]) == (["Try", "lamp(s)"], ["VB", "NN"])
    assert spans(first) == [(0, 2, "S"), (0, 2, "VP"), (1, 2, "NP"), (1, 2, "NP")]
    assert (second["words"], second["constituents"]) == (["Hi"], [])


@pytest.mark.parametrize(
    ("line", "problem"),
    [("(S (NN a)", "never closed"), ("(S (NN a)))", "outside"), ("(S (-NONE- *))", "no words")],
)
def test_a_bad_tree_is_named(line, problem):
    with pytest.raises(InputError, match=f"trees.ptb:2: .*{problem}"):
        list(parse_trees(["(S (NN a))", line, ""], "trees.ptb"))


@given(st.lists(st.text("a\\()😍 \xa0\t", min_size=1, max_size=4), min_size=2, max_size=6))
def test_a_written_tree_has_one_leaf_for_each_word(words):
    end = len(words)
    phrases = [(0, end, "S"), (0, 1, "NP"), (1, end, "VP"), (1, end, "X")]
    line = write_tree(words, [{"start": a, "end": b, "label": label} for a, b, label in phrases])
    assert len(nltk.Tree.fromstring(line).leaves()) == len(words)
    (row,) = parse_trees([line])
    assert spans(row) == phrases
    assert row["words"] == ["".join("_" if c.isspace() else c for c in word) for word in words]


def test_real_trees_read_as_nltk_reads_them(mirror):
    from supar.utils.transform import Tree

    path = mirror / "const_mctb/law.cleaned.txt"
    for line, row in zip(path.read_text().splitlines(), read_trees(path), strict=True):
        tree = nltk.Tree.fromstring(line)
        assert len(row["words"]) == len(tree.leaves())
        assert spans(row) == Tree.factorize(tree)[1:]
