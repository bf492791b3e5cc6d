import shutil

import fsspec
import pytest

from cmvfuse.errors import StorageError
from cmvfuse.pipeline.runner.cache.lookup import open_cache
from cmvfuse.pipeline.runner.cache.pruning import list_segments, remove_segments
from tests.pipeline.runner.toy import Toy, corpus, files_in, run, write_sentences

pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="needs seaweedfs on PATH")


@pytest.fixture
def toy(s3, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in s3.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CMVFUSE_CACHE", f"s3://{s3['BUCKET']}/{tmp_path.name}")
    fsspec.get_filesystem_class("s3").clear_instance_cache()  # It remembers its keys.
    write_sentences(corpus(40))
    return Toy(tmp_path / "calls.jsonl")


def test_a_bucket_shares_parses_until_they_are_pruned(toy):
    run(toy.task, "first")
    toy.forget()
    run(toy.task, "second")
    assert not toy.log.exists()
    assert files_in("second") == files_in("first")

    segments = list_segments(open_cache())
    assert sum(segment.sentences for segment in segments) == 40
    remove_segments(open_cache(), segments[:1])
    run(toy.task)
    assert len(toy.parsed()) == segments[0].sentences


@pytest.mark.parametrize("address", ["s3://mistyped", "s3://mistyped/sentences"])
def test_a_mistyped_bucket_is_not_made(toy, s3, monkeypatch, address):
    monkeypatch.setenv("CMVFUSE_CACHE", address)
    with pytest.raises(StorageError, match="there is no bucket mistyped"):
        run(toy.task)
    assert fsspec.filesystem("s3").ls("", refresh=True) == [s3["BUCKET"]]


def test_a_wrong_key_is_explained_before_any_parsing(toy, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(StorageError, match=r"the sentence cache at s3://\S+ cannot be opened"):
        run(toy.task)
    assert not toy.log.exists()
