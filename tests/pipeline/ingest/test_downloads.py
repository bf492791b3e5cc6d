import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from cmvfuse.errors import InputError
from cmvfuse.formats import layout
from cmvfuse.pipeline.ingest.downloads import DOWNLOADS, MIRROR, Download, obtain, read_downloads

CONTENT = b"the $T$ is hot\ntea\n1\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file on a loopback server, and its entry in a list."""
    monkeypatch.delenv(MIRROR, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (file := tmp_path / "train.raw").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        yield file, Download(url=url, sha256=hashlib.sha256(CONTENT).hexdigest(), mirror=file.name)
        server.shutdown()


def test_a_download_is_kept_and_fetched_again_if_damaged(served):
    file, download = served
    obtain(download).write_bytes(b"damaged")
    assert obtain(download).read_bytes() == CONTENT
    file.unlink()
    assert obtain(download).read_bytes() == CONTENT


@pytest.mark.parametrize("from_mirror", [False, True])
def test_other_bytes_or_none_are_refused(served, tmp_path, monkeypatch, from_mirror):
    file, download = served
    if from_mirror:
        monkeypatch.setenv(MIRROR, str(tmp_path))
        assert obtain(download) == file
    file.write_bytes(CONTENT + b" ")
    with pytest.raises(InputError, match="not the pinned file"):
        obtain(download)
    file.unlink()
    with pytest.raises(InputError, match=MIRROR):
        obtain(download)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["rest14", "laptop14", "twitter", "mams"])
def test_benchmarks_are_pinned_to_full_commits_and_match_the_mirror(name, mirror, monkeypatch):
    monkeypatch.setenv(MIRROR, str(mirror))
    downloads = read_downloads(Path(__file__).parents[3] / layout.DATASETS / name / DOWNLOADS)
    assert {"train", "test"} <= downloads.keys()
    for download in downloads.values():
        assert re.search(rf"/[0-9a-f]{{40}}/.*/{download.mirror.name}$", download.url)
        assert obtain(download) == mirror / download.mirror
