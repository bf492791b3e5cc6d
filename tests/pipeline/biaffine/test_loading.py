"""Stages that share a parser, as `Analyzer` runs them."""

import pickle
import shutil
import weakref
from pathlib import Path

import pytest

from cmvfuse.formats import layout, schema, shards
from cmvfuse.pipeline import analysis
from cmvfuse.pipeline.biaffine import folder
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder
from cmvfuse.pipeline.biaffine.loading import BUNDLED_PARSER
from cmvfuse.pipeline.ingest.readers import make_text
from cmvfuse.pipeline.ingest.segmentation import sentence_rows
from cmvfuse.pipeline.runner.stage import run_view_stage
from cmvfuse.pipeline.runner.task import find_stage
from cmvfuse.settings import Settings
from tests.tiny import write_shards

STAGES = ("parse_amr", "parse_dependency", "parse_constituency")
TEXTS = [
    make_text(str(number), text, [])
    for number, text in enumerate(
        [
            "The waiter brought cold soup. We left early, and nobody noticed.",
            "Great screen!",
            "The battery that I ordered in May lasts two hours at best.",
        ]
    )
]
SENTENCES = 4


def settings(off=(), **sections):
    views = dict.fromkeys(["knowledge", *off], False)
    return Settings.model_validate({"views": views, "parse_amr": {"backend": "direct"}} | sections)


def analyze(settings, texts=TEXTS, cache=False, device=None):
    analyzer = analysis.Analyzer(settings, Path(), cache=cache, device=device)
    return analyzer.add_views(sentence_rows(texts, "input"))


@pytest.fixture
def passes(monkeypatch):
    """Each call of an encoder: how many sentences it read, and a weak hold on its states."""
    calls, forward = [], ParserEncoder.forward

    def counted(encoder, sentences):
        states = forward(encoder, sentences)
        calls.append((len(sentences), weakref.ref(states)))
        return states

    monkeypatch.setattr(ParserEncoder, "forward", counted)
    return calls


def encoded(passes):
    """The sentences that were read since the last time of asking."""
    return sum(passes.pop()[0] for _ in list(passes))


def test_one_pass_gives_the_parses_of_the_stages_run_alone(passes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = analyze(settings())
    assert encoded(passes) == SENTENCES
    write_shards(layout.SENTENCES, "train", sentence_rows(TEXTS, "train"), schema.SENTENCES, {})
    for name in STAGES:
        run_view_stage(name, settings())
        stage = find_stage(name)
        alone = shards.open_split(stage.out, "train").drop_columns("id").to_pylist()
        assert alone == [{column: row[column] for column in stage.columns.names} for row in rows]
    assert encoded(passes) == 3 * SENTENCES
    assert analyze(settings(), cache=True) == rows
    assert encoded(passes) == 0


def test_a_view_that_is_off_or_partly_cached_costs_no_second_pass(passes):
    expected = analyze(settings())
    encoded(passes)
    rows = analyze(settings(off=["constituency"]), TEXTS[:1], cache=True)
    assert rows == [row | {"constituents": None} for row in expected[:2]]
    assert encoded(passes) == 2
    assert analyze(settings(), cache=True) == expected
    assert encoded(passes) == SENTENCES


def test_another_parser_makes_its_own_pass_and_the_rest_share_one(passes, tmp_path):
    own = shutil.copytree(BUNDLED_PARSER, tmp_path / "own")
    rows = analyze(settings(parse_dependency={"path": own}))  # Between the other two.
    assert encoded(passes) == 2 * SENTENCES
    assert rows == analyze(settings())


def test_states_are_kept_for_a_few_sentences_and_no_longer(passes, monkeypatch):
    monkeypatch.setattr(analysis, "_SHARED_SENTENCES", 3)
    analyzer = analysis.Analyzer(settings(), Path(), cache=False)
    assert all(row["heads"] for row in analyzer.add_views(sentence_rows(TEXTS, "input")))
    assert [(count, states()) for count, states in passes] == [(3, None), (1, None)]


def test_the_parser_loads_once_onto_the_device_that_is_named(monkeypatch):
    devices, load = [], folder.load_parser
    monkeypatch.setattr(folder, "load_parser", lambda at, on: devices.append(on) or load(at, on))
    analyze(settings(), device="cpu")
    assert devices == ["cpu"]


@pytest.mark.parametrize("name", STAGES)
def test_a_stages_loader_can_be_sent_to_a_worker(name):
    load = find_stage(name).make_task(settings(), Path()).load
    assert pickle.loads(pickle.dumps(load)) == load
