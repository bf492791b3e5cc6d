"""Real kills, real write errors and real rivals, each in a process of its own."""

import multiprocessing
import os
import resource
import signal
from pathlib import Path

import pytest

from cmvfuse.errors import StorageError
from cmvfuse.pipeline.runner.cache import lookup as cache_module
from tests.pipeline.runner.toy import (
    corpus,
    files_in,
    lengths_in,
    run,
    true_lengths,
    write_sentences,
)

SENTENCES = ["boom", "none", *corpus(70), *corpus(30, start=55)]


def start(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join(120)
    return process.exitcode


@pytest.fixture(params=[0, 10**9], ids=["large cache", "small cache"])
def any_size(request, monkeypatch):
    monkeypatch.setattr(cache_module, "KEEP_INDEX_FROM", request.param)


@pytest.fixture
def clean(toy, use_cache, any_size):
    """An unbroken run's shards and chunks, by a parser whose output shows its batch-mates."""
    toy.moody = True
    write_sentences(SENTENCES)
    run(toy.task, "clean")
    batches = toy.events("batch")
    toy.forget()
    use_cache("fresh")
    return files_in("clean"), batches


def test_a_kill_in_the_parser_costs_one_chunk(toy, clean):
    toy.dies_at = "s60"
    assert exit_code(start(run, toy.task)) == -signal.SIGKILL
    assert toy.parsed()
    run(toy.task)
    assert (files_in("out"), toy.events("batch")) == clean


def test_a_kill_at_any_write_leaves_nothing_half_done(toy, clean, use_cache):
    def run_until(last):
        renames, rename = iter(range(last)), Path.replace

        def rename_or_die(partial, path):
            if next(renames, None) is None:
                if partial.is_file():
                    os.truncate(partial, partial.stat().st_size // 2)
                os.kill(os.getpid(), signal.SIGKILL)
            return rename(partial, path)

        Path.replace = rename_or_die
        run(toy.task)

    killed_in_a_shard = False
    for last in range(100):
        use_cache(f"killed at {last}")
        if not exit_code(start(run_until, last)):
            break
        assert not Path("out").exists()
        killed_in_a_shard |= any(Path().rglob(".*.arrow.*.partial"))
        run(toy.task)
        assert not any(Path().rglob(".*.arrow.*.partial"))
        assert files_in("out") == clean[0]
    assert killed_in_a_shard


@pytest.mark.parametrize("limit", [100, 2000])
def test_a_disk_that_takes_no_more_gives_a_clear_error_and_a_clean_resume(toy, clean, limit):
    def run_out_of_room():
        toy._record = lambda **event: None
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        with pytest.raises(StorageError, match=r"(?s)cannot be.*free space.*rerun resumes"):
            run(toy.task)

    assert exit_code(start(run_out_of_room)) == 0
    assert not Path("out").exists()
    assert not list(Path("fresh").rglob("*.partial"))
    run(toy.task)
    assert files_in("out") == clean[0]


def test_a_disk_that_fills_while_shards_are_written_leaves_none(toy):
    def run_out_of_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        with pytest.raises(StorageError, match=r"(?s)out cannot be written.*free space"):
            run(toy.task)

    write_sentences(corpus(70))
    run(toy.task)
    assert exit_code(start(run_out_of_room)) == 0
    assert not any(Path().glob("*out*"))


def test_writers_at_the_same_time_are_safe(toy, any_size):
    def run_one(number):
        os.chdir(f"writer{number}")
        run(toy.task, chunk_sentences=3 + number % 2)

    for number in range(4):
        write_sentences(corpus(150, start=number * 30), folder=Path(f"writer{number}/sentences"))
    writers = [start(run_one, number) for number in range(4)]
    assert [exit_code(writer) for writer in writers] == [0] * 4
    for number in range(4):
        assert lengths_in(f"writer{number}/out") == true_lengths(corpus(150, start=number * 30))

    toy.forget()
    write_sentences(corpus(240))
    run(toy.task)
    assert lengths_in() == true_lengths(corpus(240))
    assert not toy.log.exists()
