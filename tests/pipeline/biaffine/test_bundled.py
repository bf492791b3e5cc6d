"""The bundled parser's three heads, through the tasks that the pipeline runs."""

import functools
import shutil

import nltk
import pytest
import torch
from safetensors.torch import load_file, save_file
from supar.utils.transform import CoNLL
from transformers import AutoModel

from cmvfuse.errors import ModelError, SettingsError, StorageError
from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.formats.roles import UNKNOWN, role_id
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder, by_sentence
from cmvfuse.pipeline.biaffine.folder import load_parser
from cmvfuse.pipeline.biaffine.loading import BUNDLED_PARSER
from cmvfuse.pipeline.biaffine.parser import MAX_WORDS
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.imported.corpora.brackets import parse_trees, write_tree
from cmvfuse.pipeline.runner.stage import run_view_stage
from cmvfuse.pipeline.runner.task import find_stage
from cmvfuse.pipeline.syntax.stages import CONSTITUENCY_PARSER, DEPENDENCY_PARSER
from cmvfuse.settings import Settings
from cmvfuse.settings.pipeline import SyntaxSettings
from cmvfuse.system.files import read_json, write_json
from tests.tiny import random_sentences, write_shards, zero_a_block

PLAIN = ["The", "waiter", "brought", "cold", "soup", "."]
AWKWARD = [
    ["Wow"],
    ["?!"],
    ["Nice", "lamp(s)", ":)", "shame", "about", "the", "plug", ":(", "("],
    ["😍😍", "10/10", "\u200d", "[PAD]", "[SEP]", '""'],
    ["The", "anti-glare", "coating", "is", "n't", "2\xa01/2", "m m", "."],
    ["xq-zj-vk", "and", "www.example.org/a/b/c/d/e"] * 50,  # More pieces than positions.
]
NAMES = ("dependency", "constituency", "amr_direct")


loaded = functools.cache(lambda: load_parser(BUNDLED_PARSER))


def parse(name, sentences):
    return loaded()(name, [{"words": words} for words in sentences])


def as_format_1(folder, name, scorer):
    """One of the bundled heads, in the layout that folders had when each held one."""
    now, stored = read_json(BUNDLED_PARSER / "parser.json"), {}
    for key, value in load_file(BUNDLED_PARSER / "weights.safetensors").items():
        owner, rest = key.split(".", 1)
        if owner in ("encoder", name):
            stored[f"scorer.{rest}" if owner == name else key] = value
    then = {"format_version": 1, "scorer": scorer, "labels": now["labels"][name]}
    write_json(folder / "parser.json", then | {"encoder": now["encoder"]})
    save_file(stored, folder / "weights.safetensors")
    write_checksums(folder)
    return folder


def test_a_plain_sentence_gets_its_textbook_analyses():
    (arcs,), (tree,), (graph,) = (parse(name, [PLAIN]) for name in NAMES)
    assert arcs["heads"] == [2, 3, 0, 5, 3, 3]
    assert arcs["relations"] == ["det", "nsubj", "root", "amod", "obj", "punct"]
    (expected,) = parse_trees(["(S (NP The waiter) (VP brought (NP cold soup)) .)"])
    assert tree["constituents"] == expected["constituents"]
    edges = [tuple(edge.values()) for edge in graph["amr_edges"]]
    assert {(2, ":ARG0", 1), (2, ":ARG1", 4)} <= set(edges)


def test_awkward_sentences_get_well_formed_parses():
    for words, arcs, tree, graph in zip(AWKWARD, *(parse(n, AWKWARD) for n in NAMES), strict=True):
        assert len(arcs["heads"]) == len(arcs["relations"]) == len(words)
        assert CoNLL.istree(arcs["heads"])
        line = write_tree(words, tree["constituents"])
        assert len(nltk.Tree.fromstring(line).leaves()) == len(words)
        assert next(parse_trees([line]))["constituents"] == tree["constituents"]
        for edge in graph["amr_edges"]:
            assert len({edge["source"], edge["target"]} & set(range(len(words)))) == 2
            assert role_id(edge["role"]) != UNKNOWN


@pytest.mark.parametrize("name", NAMES)
def test_batch_mates_change_no_parse_and_one_too_long_fails_alone(name):
    sentences = [row["words"] for row in random_sentences([20, 5, 9, 9, 14])] + AWKWARD[:5]
    alone = [parse(name, [words])[0] for words in sentences]
    assert parse(name, [["a"] * (MAX_WORDS + 1), *sentences, []]) == [None, *alone, None]
    assert parse(name, []) == []


def test_the_packed_pass_equals_the_transformers_own_on_each_sentence(tiny_encoder):
    encoder, theirs = ParserEncoder(str(tiny_encoder)), AutoModel.from_pretrained(tiny_encoder)
    torch.nn.init.normal_(encoder.shapes)
    sentences = [["Great", "xyz", "SOUP"], ["qq"], ["zq"], ["the", "tent", "was", "awfully", "big"]]
    pieces = [word_splitter(encoder.name).split(words) for words in sentences]
    packed = by_sentence(encoder(pieces), torch.tensor(list(map(len, sentences))))
    for own, ours in zip(pieces, packed, strict=True):
        ids, shapes, words = torch.from_numpy(own).T
        embedded = theirs.get_input_embeddings()(ids) + encoder.shapes[shapes]
        (states,) = theirs(inputs_embeds=embedded[None]).last_hidden_state
        means = torch.stack([states[words == word].mean(0) for word in words.unique()])
        torch.testing.assert_close(ours[: len(means)], means)


@pytest.mark.parametrize(
    ("stage", "name", "scorer"),
    [
        ("parse_dependency", "dependency", "ArcScorer"),
        ("parse_constituency", "constituency", "SpanScorer"),
        ("parse_amr", "amr_direct", "EdgeScorer"),
    ],
)
def test_a_folder_of_format_1_still_parses(tmp_path, stage, name, scorer):
    section = {"path": as_format_1(tmp_path, name, scorer)}
    section |= {"backend": "direct"} if stage == "parse_amr" else {}
    task = find_stage(stage).make_task(Settings.model_validate({stage: section}), None)
    assert task.load(None)([{"words": PLAIN}]) == parse(name, [PLAIN])


def test_the_stages_write_shards_and_a_view_that_is_off_is_null(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = random_sentences([3, 6])
    write_shards(layout.SENTENCES, "train", rows, schema.SENTENCES, {})
    settings = Settings.model_validate({"views": {"constituency": False}})
    run_view_stage("parse_dependency", settings)
    run_view_stage("parse_constituency", settings)
    arcs = shards.open_split(layout.DEPENDENCY, "train")
    trees = shards.open_split(layout.CONSTITUENCY, "train")
    assert arcs.drop_columns("id").to_pylist() == parse("dependency", [r["words"] for r in rows])
    assert trees["constituents"].to_pylist() == [None, None]


def test_identity_follows_the_weights_and_not_their_place(tmp_path):
    folder = shutil.copytree(BUNDLED_PARSER, tmp_path / "own")
    bundled = DEPENDENCY_PARSER.task(SyntaxSettings()).identity
    assert DEPENDENCY_PARSER.task(SyntaxSettings(path=folder)).identity == bundled
    zero_a_block(folder / "weights.safetensors")
    damaged = DEPENDENCY_PARSER.task(SyntaxSettings(path=folder))
    assert damaged.identity != bundled
    with pytest.raises(StorageError, match="does not match its checksum"):
        damaged.load(None)


def test_the_caches_key_follows_the_precision(monkeypatch):
    task, keys = DEPENDENCY_PARSER.task(SyntaxSettings()), set()
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    for precision in ("bf16", "fp32"):
        monkeypatch.setenv("CMVFUSE_PRECISION", precision)
        keys.add(task.cache_identity("cpu"))
    assert len(keys) == 2


def test_a_path_may_hold_parses(tmp_path):
    (path := tmp_path / "trees.ptb").write_text("(TOP (INTJ (UH Wow)))")
    parser = CONSTITUENCY_PARSER.task(SyntaxSettings(path=path)).load(None)
    assert parser([{"words": ["Wow"]}]) == [
        {"constituents": [{"start": 0, "end": 1, "label": "INTJ"}]}
    ]


def test_wrong_settings_are_explained(tmp_path):
    with pytest.raises(SettingsError, match="biaffine-dep-en"):
        DEPENDENCY_PARSER.task(SyntaxSettings(model="crf-con-en"))
    with pytest.raises(ModelError, match="does not exist"):
        DEPENDENCY_PARSER.task(SyntaxSettings(path=tmp_path / "absent"))
    trees = as_format_1(tmp_path / "trees", "constituency", "SpanScorer")
    with pytest.raises(ModelError, match="another stage's parser"):
        DEPENDENCY_PARSER.task(SyntaxSettings(path=trees)).load(None)
    later = read_json(BUNDLED_PARSER / "parser.json") | {"format_version": 99}
    write_json(tmp_path / "parser.json", later)
    with pytest.raises(StorageError, match="format version 99"):
        DEPENDENCY_PARSER.task(SyntaxSettings(path=tmp_path)).load(None)
