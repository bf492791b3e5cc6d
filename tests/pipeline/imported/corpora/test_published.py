import json

import pytest

from cmvfuse.errors import InputError
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.rebuild import held_out
from cmvfuse.pipeline.rebuild.edge_scores import edge_f1

RECORD = {
    "token": ["(", "2\xa01/2", "stars"],
    "dep_head": [2, 2, -1],
    "con_head": [-1, 0, 1, 1, 3, 1],
    "con_mapnode": ["TOP[N]", "NP[N]", "<", "QP[N]", "21/2", "stars"],
    "amr_tokens": ["(", "2", "1/2", "stars"],
    "amr_edges": [[3, ":quant", 1], [2, ":quant-of", 3], [1, ":op1", 2], [3, ":mod", 3]],
}


def read(tmp_path, *records):
    (path := tmp_path / "parses.json").write_text(json.dumps(records))
    return list(read_published(path))


def edges(*pairs):
    return [{"source": source, "role": ":mod", "target": target} for source, target in pairs]


def test_a_record_becomes_columns_over_its_own_words(tmp_path):
    labelled = RECORD | {"head": [2, 0, 2], "deprel": ["punct", "ROOT", "dep"]}
    row, other = read(tmp_path, RECORD, labelled)
    assert row == {
        "words": RECORD["token"],
        "heads": [3, 3, 0],
        "relations": ["dep", "dep", "root"],
        "constituents": [
            {"start": 0, "end": 3, "label": "NP"},
            {"start": 1, "end": 2, "label": "QP"},
        ],
        "amr_edges": [{"source": 2, "role": ":quant", "target": 1}],
    }
    assert (other["heads"], other["relations"]) == ([2, 0, 2], ["punct", "root", "dep"])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"token": "stars"}, "not a list of words"),
        ({"dep_head": [2, 3, -1]}, "heads do not fit"),
        ({"con_head": [1, 0, 1, 1, 3, 1]}, "cycle"),
        ({"con_head": [-1, 0, 3, 1, 1, 3]}, "gap"),
        ({"amr_edges": [[0, ":mod", -1]]}, "outside the sentence"),
        ({"amr_tokens": ["stars"]}, "different sentences"),
    ],
)
def test_a_bad_record_is_named(tmp_path, change, problem):
    with pytest.raises(InputError, match=f"parses.json: record 2: .*{problem}"):
        read(tmp_path, RECORD, RECORD | change)


def test_edge_f1_ignores_direction_loops_and_repeats():
    predicted = [edges((1, 0), (0, 1), (2, 2), (1, 3)), None]
    gold = [edges((0, 1), (1, 2), (3, 3)), edges((0, 1))]
    assert edge_f1(predicted, gold) == {"precision": 1 / 2, "recall": 1 / 3, "f1": 2 / 5}


def test_the_two_published_amr_parsers_agree_as_is_known(mirror):
    spring, amrbart = (
        [
            row["amr_edges"]
            for name in ("Restaurants", "Laptops")
            for row in read_published(mirror / f"parses_cmvfuse/{name}_{parser}/test.json.gz")
        ]
        for parser in ("spring", "amrbart")
    )
    assert edge_f1(spring, amrbart)["f1"] == pytest.approx(0.82, abs=0.005)


def test_test_sentences_are_known_however_they_are_spaced(mirror):
    is_test = held_out.held_out_filter(mirror)
    for name, expected in (("test", True), ("train", False)):
        rows = read_published(mirror / f"parses_emgf/Laptops/{name}_new.json.gz")
        found = [is_test("".join(row["words"]).upper()) for row in rows]
        assert found.count(not expected) <= (0 if expected else 3)


def test_an_incomplete_mirror_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be kept out of training"):
        held_out.held_out_filter(tmp_path)
