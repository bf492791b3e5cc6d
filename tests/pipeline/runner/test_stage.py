import json
import sys
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest

from cmvfuse.errors import InputError, ModelError, SettingsError, StorageError
from cmvfuse.formats import shards
from cmvfuse.formats.checksums import write_checksums
from tests.pipeline.runner.toy import (
    INGEST,
    corpus,
    files_in,
    lengths_in,
    run,
    true_lengths,
    write_sentences,
)


@pytest.mark.parametrize("cacheable", [True, False])
def test_shards_mirror_the_input(toy, use_cache, cacheable):
    cache = use_cache("cache")
    toy.cacheable = cacheable
    write_sentences(corpus(120))
    write_sentences(corpus(7, start=500), "test")

    report = run(toy.task)

    assert lengths_in() == true_lengths(corpus(120))
    assert lengths_in(split="test") == true_lengths(corpus(7, start=500))
    assert files_in("out").keys() == files_in("sentences").keys()
    table, provenance = shards.read_joined(
        [Path("sentences"), Path("out")], Path("train/00002.arrow")
    )
    assert table["id"].to_pylist() == list(range(100, 120))
    assert provenance == INGEST | {"measure": {"identity": "one", "settings": {"model": "one"}}}
    assert report == {"sentences": 127, "parsed": 127, "failed": 0}
    assert json.loads(Path("reports/measure.json").read_text()) == report
    assert len(toy.events("load")) == 1
    assert cache.exists() == cacheable


def test_a_view_that_is_off_is_null(toy):
    write_sentences(corpus(3))
    assert run(None) == {"sentences": 3, "parsed": 0, "failed": 0}
    assert lengths_in() == [None] * 3
    table = shards.read_shard(Path("out/train/00000.arrow"))
    assert shards.provenance_of(table)["measure"]["identity"] == "off"


def test_a_repeated_sentence_is_parsed_once(toy):
    write_sentences(corpus(30) * 4)
    write_sentences(corpus(30), "test")
    run(toy.task)
    assert toy.parsed() == sorted(corpus(30))
    assert lengths_in() == true_lengths(corpus(30) * 4)


def test_a_warm_run_loads_nothing_and_gives_the_same_bytes(toy, capsys):
    toy.moody = True
    write_sentences([*corpus(60), "none"])
    run(toy.task, "cold")
    cold_report = files_in("reports")
    toy.forget()

    run(toy.task, "warm")

    assert not toy.log.exists()
    assert (files_in("warm"), files_in("reports")) == (files_in("cold"), cold_report)
    assert "0 sentences parsed, 61 from the cache" in capsys.readouterr().err


def test_the_parser_sees_the_columns_that_it_reads_from_every_input(toy):
    write_sentences(["same words"] * 3)
    graphs = pa.table({"id": [0, 1, 2], "graph": ["a", "bb", "a"], "other": [1, 2, 3]})
    shards.write_shard(Path("graphs/train/00000.arrow"), graphs, INGEST)
    write_checksums(Path("graphs"))
    seen = []

    def parse(rows):
        seen.extend(rows)
        return [{"lengths": [len(row["graph"])]} for row in rows]

    task = replace(toy.task, load=lambda _: parse, reads=("words", "graph"))
    run(task, inputs=["sentences", "graphs"])

    assert seen == [{"words": ["same", "words"], "graph": graph} for graph in ("a", "bb")]
    assert lengths_in() == [[1], [2], [1]]


def test_an_input_that_lacks_a_shard_is_refused(toy):
    write_sentences(corpus(60))
    write_sentences(corpus(50), folder=Path("cut_short"))
    with pytest.raises(StorageError, match=r"cut_short/train/00001\.arrow"):
        run(toy.task, inputs=["cut_short", "sentences"])


def test_nothing_stale_survives(toy):
    write_sentences(corpus(120))
    run(toy.task)
    Path("out/train/.00001.arrow.1234.partial").write_bytes(b"half")
    write_sentences(corpus(5))
    run(toy.task)
    assert files_in("out").keys() == {"checksums.json", "train/00000.arrow"}


@pytest.mark.parametrize("cacheable", [True, False])
def test_a_failed_sentence_keeps_its_row_and_is_counted(toy, capsys, cacheable):
    toy.cacheable = cacheable
    sentences = [*corpus(30), "boom", "none", *corpus(30, start=30), "boom"]
    write_sentences(sentences)
    assert run(toy.task) == {"sentences": 63, "parsed": 60, "failed": 3}
    assert lengths_in() == true_lengths(sentences)
    assert "ValueError: cannot parse boom" in capsys.readouterr().err


def test_the_allowed_share_of_failures_is_inclusive_and_counts_repeats(toy):
    write_sentences([*corpus(19), "none"])
    assert run(toy.task)["failed"] == 1
    write_sentences([*corpus(18), "none", "none"])
    with pytest.raises(ModelError, match=r"2 of 20 sentences.*max_failed_share \(0.05\)"):
        run(toy.task)
    assert not Path("out").exists()
    assert not Path("reports/measure.json").exists()


def test_a_hopeless_stage_stops_early_cold_or_warm(toy):
    write_sentences([f"none {number}" for number in range(400)])
    for _ in range(2):
        with pytest.raises(ModelError, match="the parser gave no result"):
            run(toy.task)
        assert len(toy.parsed()) == 30  # The first chunk past 5% of 400.


def test_a_sentence_that_raised_is_tried_again(toy, use_cache):
    cache = use_cache("cache")
    write_sentences([*corpus(30), "boom"])
    run(toy.task)
    stored = files_in(cache)
    assert run(toy.task)["failed"] == 1
    assert files_in(cache) == stored

    toy.forget()
    toy.raises = {}
    for _ in range(2):
        assert run(toy.task)["failed"] == 0
        assert toy.parsed() == ["boom"]


@pytest.mark.parametrize(
    ("trouble", "kind", "message"),
    [
        (MemoryError(), ModelError, "ran out of memory"),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), ModelError, "out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), ModelError, "out of memory"),
        (RuntimeError("CUDA error: unspecified launch failure"), ModelError, "this machine"),
        (TimeoutError("the file server is away"), ModelError, "the file server is away"),
        (ImportError("No module named 'late'"), ModelError, "No module named 'late'"),
        (InputError("parses.conllu:3: no head"), InputError, "parses.conllu:3"),
    ],
)
def test_passing_troubles_stop_the_stage_and_are_not_cached(toy, trouble, kind, message):
    write_sentences(corpus(80))
    toy.raises = {"s70": trouble}
    with pytest.raises(kind, match=message):
        run(toy.task)

    toy.raises = {}
    assert run(toy.task)["failed"] == 0
    assert toy.parsed() == sorted(corpus(80))


def test_a_parser_that_cannot_load_stops_the_stage(toy):
    write_sentences(corpus(3))
    with pytest.raises(ModelError, match="measure cannot load its parser: KeyError: 'weights'"):
        run(replace(toy.task, load=lambda _: {}["weights"]), max_failed_share=1)


def test_ray_is_named_when_it_is_missing(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "cmvfuse.pipeline.runner.ray_engine", raising=False)
    monkeypatch.delattr("cmvfuse.pipeline.runner.ray_engine", raising=False)
    write_sentences(corpus(3))
    with pytest.raises(SettingsError, match=r"pip install 'ray\[data\]'"):
        run(toy.task, engine="ray")
