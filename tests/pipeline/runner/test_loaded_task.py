from dataclasses import replace

import numpy as np
import pytest

from cmvfuse.pipeline.runner.cache.lookup import open_cache
from cmvfuse.pipeline.runner.parsing import LoadedTask
from tests.pipeline.runner.toy import corpus, rows_of, run, true_lengths, write_sentences


def test_rows_keep_their_order_and_failures_are_null(toy, capsys):
    sentences = [*corpus(300), "boom", "none", *corpus(2), "none"]
    loaded = LoadedTask(toy.task)
    assert loaded.apply([]) == []
    assert not toy.log.exists()

    results = loaded.apply(rows_of(sentences))

    assert [result["lengths"] for result in results] == true_lengths(sentences)
    assert results[-1] == {"lengths": None, "mates": None}
    assert toy.parsed() == sorted([*corpus(300), "none"])
    loaded.apply(rows_of(["boom"]))
    assert loaded.failed == 4
    assert len(toy.events("load")) == 1
    assert capsys.readouterr().err.count("cannot parse boom") == 1


def test_text_stays_out_of_the_cache_unless_one_is_given(toy, use_cache):
    cache = use_cache("cache")
    LoadedTask(toy.task).apply(rows_of(corpus(3)))
    assert not cache.exists()

    toy.forget()
    LoadedTask(toy.task, open_cache()).apply(rows_of(corpus(3)))
    write_sentences(corpus(5))
    run(toy.task)
    LoadedTask(toy.task, open_cache()).apply(rows_of(corpus(5)))
    assert toy.parsed() == sorted(corpus(5))


def test_results_come_back_as_a_shard_holds_them(toy):
    def parse(rows):
        return [{"lengths": np.array([1, 2], np.int16), "mates": 0.1} for _ in rows]

    first, second = LoadedTask(replace(toy.task, load=lambda _: parse)).apply(rows_of(["a", "a"]))
    assert first == second == {"lengths": [1, 2], "mates": float(np.float32(0.1))}
    assert first["lengths"] is not second["lengths"]


@pytest.mark.parametrize("bad", [[{"lengths": [10**6]}], [{"lengths": "many"}], []])
def test_a_result_that_is_unfit_or_left_out_fails_its_sentence_alone(toy, bad):
    def parse(rows):
        return [r for row in rows for r in (bad if row["words"] == ["b"] else [{"lengths": [1]}])]

    results = LoadedTask(replace(toy.task, load=lambda _: parse)).apply(rows_of("abc"))
    assert [result["lengths"] for result in results] == [[1], None, [1]]
