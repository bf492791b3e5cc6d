import gzip
import json
import pickle

import penman
import pytest

from cmvfuse.errors import InputError
from cmvfuse.pipeline.imported.formats import holds_parses
from cmvfuse.pipeline.imported.task import imported_task
from cmvfuse.pipeline.runner.task import find_stage

CONLLU = "# A note\n1\tSoup\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\trocks\t_\t_\t_\t_\t0\troot\t_\t_\n"
TREE = "( (S (NP (NN Soup))\n  (VP (VBZ rocks))))\n"
GRAPH = (
    "# A corpus\n\n# ::id 1\n# ::tok Soup rocks\n(r / rock-03~e.1\n  :ARG0~e.1 (s / soup~e.0))\n"
)
SEVERAL = """# ::snt The waiter smiled. He left early.
(m / multi-sentence :snt1 (s / smile-01 :ARG0 (w / waiter))
   :snt2 (l / leave-11 :ARG0 w :time (e / early)))
# ::snt Soup rocks
(s / rock-03 :ARG0 (w / soup))
"""


def parse(stage, path, *sentences):
    load = pickle.loads(
        pickle.dumps(imported_task(stage, path, {}, find_stage(stage).columns).load)
    )
    return load(None)([{"words": sentence.split()} for sentence in sentences])


def test_one_folder_serves_all_three_stages(tmp_path, capsys):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "a.txt").write_text(CONLLU, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "deeper" / "b.txt.gz").write_bytes(gzip.compress(TREE.encode()))
    (tmp_path / "c").write_text(GRAPH)
    (tmp_path / "notes.txt").write_text("Parsed on Monday.")
    assert holds_parses(tmp_path)
    assert parse("parse_dependency", tmp_path, "Tea rocks", "Soup rocks") == [
        None,
        {"heads": [2, 0], "relations": ["nsubj", "root"]},
    ]
    [tree] = parse("parse_constituency", tmp_path, "Soup rocks")
    spans = [tuple(phrase.values()) for phrase in tree["constituents"]]
    assert spans == [(0, 2, "S"), (0, 1, "NP"), (1, 2, "VP")]
    assert parse("parse_amr", tmp_path, "Soup rocks") == [
        {"amr": "(r / rock-03 :ARG0 (s / soup))", "amr_edges": None}
    ]
    assert "notes.txt is in no format of parses" in capsys.readouterr().err


def test_a_model_is_not_taken_for_parses(tmp_path):
    (tmp_path / "config.json").write_text('{"layers": [{"width": 1}]}')
    (tmp_path / "checkpoint").write_bytes(b"PK\x03\x04\x80\xff")
    assert not holds_parses(tmp_path)
    assert not holds_parses(tmp_path / "checkpoint")
    (tmp_path / "dev.conllu").write_text(CONLLU)
    (tmp_path / "model.safetensors").write_bytes(b"")
    assert not holds_parses(tmp_path)


def test_an_edit_changes_the_identity(tmp_path):
    identities = set()
    for text in (CONLLU, CONLLU.replace("nsubj", "dep"), CONLLU):
        (tmp_path / "a.conllu").write_text(text)
        identities.add(
            imported_task(
                "parse_dependency", tmp_path, {}, find_stage("parse_dependency").columns
            ).identity
        )
    assert len(identities) == 2


def test_published_edges_reach_our_words(tmp_path):
    tokens = ["The", "anti-glare", "coat", "is", "n't", "thick"]
    edges = [[2, ":mod", 1], [5, ":polarity", 4], [5, ":domain", 3], [3, ":mod", 4], [2, ":x", 2]]
    (tmp_path / "a.json").write_text(json.dumps([{"token": tokens, "amr_edges": edges}]))
    [found] = parse("parse_amr", tmp_path, "the anti - glare coat isn't thick")
    assert found["amr"] is None
    assert {tuple(edge.values()) for edge in found["amr_edges"]} == {
        (4, ":mod", 3),
        (3, ":span", 1),
        (6, ":polarity", 5),
        (6, ":domain", 5),
    }


def test_graphs_are_split_and_joined_as_our_sentences_are(tmp_path):
    (tmp_path / "a.amr").write_text(SEVERAL)
    sentences = ["The waiter smiled .", "He left early .", "The waiter smiled . He left early ."]
    first, second, both, across = (
        found["amr"]
        for found in parse("parse_amr", tmp_path, *sentences, "He left early , soup rocks")
    )
    assert first == "(s / smile-01 :ARG0 (w / waiter))"
    assert second == "(l / leave-11 :ARG0 (w / waiter) :time (e / early))"
    assert penman.decode(both).triples == next(penman.iterdecode(SEVERAL)).triples
    instances = penman.decode(across).instances()
    concepts = ["multi-sentence", "leave-11", "waiter", "early", "rock-03", "soup"]
    assert [node.target for node in instances] == concepts
    assert len({node.source for node in instances}) == len(concepts)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRAPH + "\n(t / tea)\n", "a.amr:8: the graph has no ::snt or ::tok"),
        (GRAPH + "\n# ::snt Tea\n(t / tea\n :mod (h / hot)\n", "a.amr:10: Expected"),
        ("# ::snt Tea\n(t / tea) :mod (h / hot))\n", "a.amr:1: this record has text outside"),
        ("# ::snt Tea\n" + "(t / tea :mod " * 5000, "nested too deeply"),
        (CONLLU, "holds no AMR graphs"),
    ],
    ids=["no sentence", "unclosed", "closed early", "deep", "other view"],
)
def test_a_bad_graph_is_named(text, message, tmp_path):
    (tmp_path / "a.amr").write_text(text)
    with pytest.raises(InputError, match=message):
        parse("parse_amr", tmp_path / "a.amr")
