import os
import random
import shutil
import stat
from dataclasses import replace
from pathlib import Path

import fsspec
import pytest

from cmvfuse.errors import StorageError
from cmvfuse.pipeline.runner.cache import lookup as cache_module
from cmvfuse.pipeline.runner.cache.lookup import open_cache
from cmvfuse.pipeline.runner.parsing import LoadedTask
from cmvfuse.pipeline.runner.task import SentenceTask
from tests.conftest import ROOT
from tests.pipeline.runner.toy import (
    corpus,
    files_in,
    lengths_in,
    rows_of,
    run,
    true_lengths,
    write_sentences,
)


@pytest.fixture
def kept_index(monkeypatch):
    """Treats any cache as a large one, and finds its index."""
    monkeypatch.setattr(cache_module, "KEEP_INDEX_FROM", 0)
    return lambda: next(Path("user").rglob("*.sqlite"))


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A cache at a URL. Gives the list of the files that have been read from it."""
    filesystem = fsspec.filesystem("memory")
    monkeypatch.setenv("CMVFUSE_CACHE", f"memory://{tmp_path.name}")
    reads, read = [], filesystem.cat_file
    monkeypatch.setattr(
        type(filesystem), "cat_file", lambda _, path: reads.append(path) or read(path)
    )
    yield reads
    filesystem.rm(f"/{tmp_path.name}", recursive=True)


def test_adding_one_percent_parses_that_percent(toy):
    write_sentences(corpus(300))
    run(toy.task)
    toy.forget()
    grown = corpus(303)
    random.Random(0).shuffle(grown)
    write_sentences(grown, folder=Path("another_data_set"))

    run(toy.task, inputs=["another_data_set"])

    assert toy.parsed() == sorted(corpus(3, start=300))
    assert lengths_in() == true_lengths(grown)


def test_another_identity_or_other_words_miss(toy):
    def parse_count(task, words):
        toy.forget()
        LoadedTask(task, open_cache()).apply([{"words": words}])
        return len(toy.parsed())

    assert parse_count(toy.task, ["ice", "cream"]) == 1
    assert parse_count(toy.task, ["ice", "cream"]) == 0
    assert parse_count(toy.task, ["ice cream"]) == 1
    assert parse_count(toy.task, ["Ice", "cream"]) == 1
    assert parse_count(replace(toy.task, identity="other/weights"), ["ice", "cream"]) == 1


def test_the_default_is_the_users_own_folder(toy, monkeypatch):
    monkeypatch.delenv("CMVFUSE_CACHE")
    write_sentences(corpus(3))
    run(toy.task)
    assert [path.name for path in Path("user/cmvfuse").iterdir()] == ["sentences"]


def test_a_machine_fetches_each_file_of_a_url_once(toy, remote, kept_index):
    write_sentences(corpus(200))
    run(toy.task)
    chunks = len(toy.events("batch"))
    toy.forget()
    kept_index().unlink()  # As on a teammate's machine.
    scattered = random.Random(0).sample(corpus(200), 200)
    write_sentences(scattered, per_shard=10)

    run(toy.task)
    run(toy.task)

    assert not toy.log.exists()
    assert lengths_in() == true_lengths(scattered)
    assert sum(path.endswith(".gz") for path in remote) == chunks < 40


def test_a_run_takes_in_what_others_parse_meanwhile(toy, monkeypatch):
    monkeypatch.setattr(cache_module, "REFRESH_SECONDS", 0)
    one, other = LoadedTask(toy.task, open_cache()), LoadedTask(toy.task, open_cache())
    for loaded, count in [(one, 2), (other, 4), (one, 6)]:
        loaded.apply(rows_of(corpus(count)))
    assert toy.parsed() == sorted(corpus(6))


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[:-9],
    "one bit": lambda content: content[:40] + bytes([content[40] ^ 1]) + content[41:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_noticed_and_parsed_again(toy, use_cache, capsys, damage):
    cache = use_cache("cache")
    toy.moody = True
    write_sentences(corpus(50))
    run(toy.task, "clean")
    chunks = [sorted(event["batch"]) for event in toy.events("batch")]
    toy.forget()
    for path in (next(cache.glob("*/*.gz")), cache / "cmvfuse-cache.json"):
        path.write_bytes(damage(path.read_bytes().ljust(41)))

    run(toy.task)
    run(toy.task)

    assert toy.parsed() in chunks
    assert files_in("out") == files_in("clean")
    assert capsys.readouterr().err.count("is damaged") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"[2,4", b"[9,4"),
    ],
)
def test_a_damaged_index_is_made_again(toy, kept_index, capsys, damage):
    write_sentences(corpus(50))
    run(toy.task)
    toy.forget()
    kept_index().write_bytes(damage(kept_index().read_bytes()))

    run(toy.task)

    assert lengths_in() == true_lengths(corpus(50))
    assert not toy.log.exists()
    assert "is damaged" in capsys.readouterr().err


def test_the_index_forgets_what_the_cache_no_longer_holds(toy, use_cache, kept_index):
    cache = use_cache("cache")
    write_sentences(corpus(20))
    run(toy.task)
    shutil.rmtree(cache)
    run(toy.task)
    assert kept_index().exists()
    assert toy.parsed() == sorted(corpus(20) * 2)


@pytest.mark.parametrize("mode", [0o2770, 0o700])
@pytest.mark.parametrize("umask", [0o077, 0])
def test_files_are_as_open_as_the_caches_folder(toy, use_cache, mode, umask):
    cache = use_cache("cache")
    cache.mkdir()
    cache.chmod(mode)
    write_sentences(corpus(3))
    usual = os.umask(umask)
    try:
        run(toy.task)
    finally:
        os.umask(usual)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in cache.rglob("*")}
    assert modes == {(True, mode), (False, mode & 0o666)}


def test_the_stored_sample_of_version_1_opens(toy, use_cache, monkeypatch):
    monkeypatch.setattr(SentenceTask, "cache_identity", lambda task, _: task.identity)
    shutil.copytree(ROOT / "tests/stored/cache", use_cache("cache"))
    sentences = ["The crème brûlée was superb", "none", "Slow service 😞"]
    results = LoadedTask(toy.task, open_cache()).apply(rows_of(sentences))
    assert [result["lengths"] for result in results] == true_lengths(sentences)
    assert not toy.log.exists()


def test_parses_by_other_code_or_under_other_conditions_are_not_reused(toy, use_cache, monkeypatch):
    shutil.copytree(ROOT / "tests/stored/cache", use_cache("cache"))  # Keyed on no code at all.

    def is_parsed(task):
        toy.forget()
        LoadedTask(task, open_cache()).apply(rows_of(["Slow service 😞"]))
        return bool(toy.parsed())

    assert [is_parsed(toy.task) for _ in range(2)] == [True, False]
    assert is_parsed(replace(toy.task, conditions=lambda _: {"precision": "bf16"}))
    monkeypatch.setattr("cmvfuse.pipeline.runner.task.stage_revision", lambda _: "edited")
    assert is_parsed(toy.task)


@pytest.mark.parametrize("place", ["default", "made by an earlier release", "named"])
def test_other_users_cannot_read_a_cache(toy, tmp_path, monkeypatch, use_cache, place):
    monkeypatch.delenv("CMVFUSE_CACHE")
    top = use_cache("new") if place == "named" else tmp_path / "user/cmvfuse"
    if place == "made by an earlier release":
        (top / "sentences").mkdir(parents=True, mode=0o755)
    write_sentences(corpus(3))
    run(toy.task)
    assert any(top.rglob("*.gz"))
    assert not top.stat().st_mode & (stat.S_IRWXO if place == "named" else 0o077)


def test_a_newer_format_is_refused(toy, use_cache):
    cache = use_cache("cache")
    cache.mkdir()
    (cache / "cmvfuse-cache.json").write_text('{"format_version": 2}')
    write_sentences(corpus(3))
    with pytest.raises(StorageError, match=r"(?s)has format version 2.*upgrade cmvfuse"):
        run(toy.task)


def test_an_unusable_location_is_explained_without_its_password(tmp_path):
    with pytest.raises(StorageError, match="nosuch://server/cache cannot be opened") as raised:
        open_cache("nosuch://ada:secret@server/cache")
    assert "secret" not in str(raised.value)
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="CMVFUSE_CACHE"):
        open_cache(tmp_path / "file")
