import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cmvfuse.cli.cache import app
from cmvfuse.errors import SettingsError
from cmvfuse.pipeline.runner.cache import lookup as cache_module
from tests.pipeline.runner.toy import corpus, files_in, run, write_sentences

OLD, NEW = corpus(20), corpus(30, start=20)


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def cache(toy, use_cache, monkeypatch):
    """Holds OLD from 100 days ago, and NEW from today."""
    folder = use_cache("cache")
    monkeypatch.setattr(cache_module, "KEEP_INDEX_FROM", 0)
    then = time.time() - 100 * 86400
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: then)
        write_sentences(OLD)
        run(toy.task)
    write_sentences(OLD + NEW)
    run(toy.task)
    toy.forget()
    return folder


def test_it_shows_sentences_and_size(toy, cache):
    size = sum(path.stat().st_size for path in cache.rglob("*.gz"))
    total, _, parser, index = command().splitlines()
    assert total == f"{cache}: 50 parses in {size / 1000:.1f} kB"
    assert parser.split()[:3] == ["measure", toy.task.cache_identity(), "50"]
    assert "index" in index


def test_an_empty_cache_is_shown_and_not_made(use_cache):
    cache = use_cache("cache")
    assert command() == f"{cache}: 0 parses in 0 bytes\n"
    assert not cache.exists()


def test_pruning_by_age(toy, cache):
    assert "Removed 0 parses" in command("prune", "--older-than", "101")
    assert "Removed 20 parses" in command("prune", "--older-than", "99")
    run(toy.task)
    assert toy.parsed() == sorted(OLD)


def test_pruning_by_size_takes_the_oldest(toy, cache):
    recent = [path for path in cache.rglob("*.gz") if int(path.name[:10]) > time.time() - 86400]
    command("prune", "--max-size", f"{sum(path.stat().st_size for path in recent)}B")
    run(toy.task)
    assert toy.parsed() == sorted(OLD)


def test_pruning_one_parser_leaves_the_others(toy, cache):
    first = toy.task
    toy.identity = "two"
    run(toy.task)
    toy.forget()
    assert "Removed 50 parses" in command("prune", "--all", "--identity", "two")
    run(first)
    assert not toy.log.exists()


def test_pruning_all_takes_leftovers_and_the_index_but_no_strangers_files(toy, cache):
    oldest = min(cache.rglob("*.gz"))
    oldest.with_name(f".{oldest.name}.0a1b.partial").write_bytes(b"half")
    (cache / "my-notes.txt").write_text("mine")
    (oldest.parent / "notes.gz").write_text("mine")
    command("prune", "--all")
    assert files_in(cache).keys() == {
        "cmvfuse-cache.json",
        "my-notes.txt",
        f"measure-{toy.task.cache_identity()}/notes.gz",
    }
    assert not list(Path("user").rglob("*.sqlite"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--older-than"),
        (["--max-size", "big"], "not a size"),
        (["--all", "--stage", "mesure"], "nothing of mesure"),
    ],
)
def test_unclear_options_remove_nothing(cache, options, message):
    before = files_in(cache)
    with pytest.raises(SettingsError, match=message):
        command("prune", *options)
    assert files_in(cache) == before
