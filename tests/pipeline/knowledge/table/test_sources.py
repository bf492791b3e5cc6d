import gzip
import subprocess
import sys

import numpy as np
import pytest

from cmvfuse.errors import InputError
from cmvfuse.pipeline.knowledge.table.build import build_table
from cmvfuse.pipeline.knowledge.table.triples import holds_triples, read_triples
from cmvfuse.pipeline.knowledge.table.vectors import read_vectors
from cmvfuse.settings.pipeline import KnowledgeSettings


def write(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("glove.txt", "tea 0.5 -1\nrice 3e-2 0\n"),
        ("word2vec.vec", "2 2\r\ntea 0.5 -1 \r\nrice 0.03 0 \r\n\r\n"),
        ("tabs.tsv", "\ufefftea\t0.5\t-1\nrice\t0.03\t0"),
        ("one_tab.txt", "tea\t0.5 -1\nrice\t0.03 0"),
        ("batch.txt.gz", "3 2\n/c/de/tee 1 1\n/c/en/tea 0.5 -1\n/c/en/rice 0.03 0\n"),
    ],
)
def test_layouts_of_vectors(name, text, tmp_path):
    path = write(tmp_path / name, text)
    assert not holds_triples(path)
    words, vectors, _ = read_vectors(path)
    assert (words, vectors.tolist()) == (["tea", "rice"], [[64, -127], [127, 0]])


def test_rows_that_are_left_out_are_counted(tmp_path):
    text = "Apple 1 0\napple 0 1\nAPPLE 1 1\napple 1 1\nice_cream 1 1\n. . . 1 1\nnil 0 0\n"
    words, vectors, skipped = read_vectors(write(tmp_path / "v.txt", text))
    assert (words, vectors.tolist()) == (["apple"], [[0, 127]])
    assert skipped == {"repeats": 3, "phrases": 2, "zeros": 1}


def test_real_numberbatch_rows_keep_their_direction(mirror):
    english = mirror / "numberbatch_sample" / "_test_file_en.txt"
    rows = {row[0]: row[1:] for row in map(str.split, english.read_text().splitlines()[1:])}
    words, vectors, _ = read_vectors(english)
    assert words == [word for word in rows if "_" not in word]
    for word, vector in zip(words, vectors.astype(float), strict=True):
        exact = np.array(rows[word], float)
        assert vector @ exact / np.linalg.norm(vector) / np.linalg.norm(exact) > 0.9995
    _, none, skipped = read_vectors(english.with_name("_test_file.txt"))
    assert (none.shape, skipped) == ((0, 300), {"other_languages": 10})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tea 1 2\nrice 1\n", "own.txt:2: 'rice' has 1 numbers, not 2"),
        ("tea 1 2\nrice 1 2 3\n", "own.txt:2: 'rice' has 3 numbers, not 2"),
        ("1 3\ntea 1 2\n", "own.txt:2: 'tea' has 2 numbers, not 3"),
        ("tea 1 2\nrice 1 2,5\n", "own.txt:2: in the row of 'rice'"),
        ("tea 1 2\nrice 1 nan\n", "own.txt:2: 'rice' has a number that is not finite"),
        ("tea\nrice\n", "own.txt:1: 'tea' has 0 numbers"),
        ("5 2\ntea 1 2\n", "holds 1 vectors of the 5"),
        ("", "holds 0 vectors"),
        ("tea\tis\tdrink\nrice\tis\n", "own.txt:2: the line fills 2 columns"),
        ("head\trelation\ttail\n", "holds no triples"),
    ],
)
def test_a_bad_row_is_named(text, message, tmp_path):
    path = write(tmp_path / "own.txt", text)
    with pytest.raises(InputError, match=message):
        list(read_triples(path)) if holds_triples(path) else read_vectors(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("own.tsv", "green tea\tis a\tdrink\n\n"),
        ("own.CSV.gz", 'Head,Relation,Tail\r\n"green tea",is a, drink\r\n'),
    ],
)
def test_layouts_of_triples(name, text, tmp_path):
    path = write(tmp_path / name, text)
    assert holds_triples(path)
    assert list(read_triples(path)) == [("green tea", "is a", "drink")]


def test_own_triples_give_like_things_like_vectors(tmp_path):
    kinds = {"drink": "Tea coffee /c/en/juice/n green_tea /c/fr/vin", "device": "mouse screen fan"}
    text = "".join(f"{name} is_a {kind}\n" for kind in kinds for name in kinds[kind].split())
    table, figures = build_table(KnowledgeSettings(path=write(tmp_path / "own.txt", text)))
    assert table.words == ["tea", "drink", "coffee", "juice", "mouse", "device", "screen", "fan"]
    assert table.forms["mice"] == "mouse"
    assert figures == {"entities": 10, "relations": 1, "triples": 8}
    vectors = table.vectors / np.linalg.norm(table.vectors.astype(float), axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    assert min(cosines[:4, :4].min(), cosines[4:, 4:].min()) > cosines[:4, 4:].max()


def test_a_folder_must_be_a_wordnet(tmp_path):
    with pytest.raises(InputError, match="not a WordNet"):
        build_table(KnowledgeSettings(path=tmp_path))


def test_the_stages_import_no_torch_until_they_train():
    modules = "cmvfuse.pipeline.knowledge.table.stage, cmvfuse.pipeline.knowledge.stage"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
