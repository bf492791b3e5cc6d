"""The sentence cache as people share it: files that never change, in a folder or at a URL.

    ROOT/cmvfuse-cache.json                    the format version
    ROOT/STAGE-IDENTITY/TIME-COUNT-HASH.gz     a segment: one chunk, a line `KEY OUTCOME` a sentence

A segment appears whole, under a name that holds the hash of its bytes. So writers need no lock,
and a reader notices any damage.
"""

import gzip
import hashlib
import json
import re
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import fsspec
from fsspec.implementations.local import LocalFileSystem

from cmvfuse.errors import CmvfuseError, StorageError, check_format_version
from cmvfuse.pipeline.runner.task import Key, Outcome
from cmvfuse.system.files import replacing, set_access
from cmvfuse.system.progress import note

FORMAT_VERSION = 1
SEGMENT_NAME = re.compile(r"(?P<written>\d+)-(?P<sentences>\d+)-(?P<hash>[0-9a-f]{24})\.gz")

_MARKER = "cmvfuse-cache.json"


def folder_name(stage: str, identity: str) -> str:
    return f"{stage}-{quote(identity, safe='')}"


class Store:
    """Paths are relative to the cache's root. Opening one writes nothing."""

    def __init__(self, location: str) -> None:
        self.location = re.sub(r"(?<=://)[^/]*@", "", location)
        """For messages: it holds no password."""
        with self._explaining("opened"):
            self._filesystem, self._root = fsspec.url_to_fs(location)
            self.url: str = self._filesystem.unstrip_protocol(self._root)
            self._is_marked = self._check_marker()
            if not self._is_marked:
                self._check_bucket()

    def names(self, folder: str = "") -> list[str]:
        return sorted(path.rstrip("/").rpartition("/")[2] for path in self._list(folder, False))

    def sizes(self, folder: str) -> dict[str, int]:
        return {info["name"].rpartition("/")[2]: info["size"] for info in self._list(folder, True)}

    def read_segment(self, folder: str, name: str) -> dict[Key, Outcome] | None:
        """None if it has been pruned, is closed to this user, or is damaged, which removes it."""
        path = f"{self._root}/{folder}/{name}"
        with self._explaining("read"):
            try:
                content = self._filesystem.cat_file(path)
            except FileNotFoundError, PermissionError:
                return None
            if not name.endswith(f"-{_digest(content)}.gz"):
                note(f"{self.location}/{folder}/{name} is damaged: its sentences are parsed again.")
                with suppress(OSError):
                    self._filesystem.rm_file(path)
                return None
        lines = (line.split(" ", 1) for line in gzip.decompress(content).decode().splitlines())
        return {bytes.fromhex(key): outcome for key, outcome in lines}

    def write_segment(self, folder: str, outcomes: Mapping[Key, Outcome]) -> str:
        """Store the outcomes, all or none, and return the segment's name."""
        lines = "".join(f"{key.hex()} {outcome}\n" for key, outcome in outcomes.items())
        content = gzip.compress(lines.encode(), compresslevel=3, mtime=0)
        name = f"{int(time.time())}-{len(outcomes)}-{_digest(content)}.gz"
        with self._explaining("written to"):
            if not self._is_marked:
                self._write(_MARKER, json.dumps({"format_version": FORMAT_VERSION}).encode())
                self._is_marked = True
            self._write(f"{folder}/{name}", content)
        return name

    def remove(self, folder: str, name: str) -> None:
        with self._explaining("pruned"), suppress(FileNotFoundError):
            self._filesystem.rm_file(f"{self._root}/{folder}/{name}")

    def _check_marker(self) -> bool:
        try:
            version = int(
                json.loads(self._filesystem.cat_file(f"{self._root}/{_MARKER}"))["format_version"]
            )
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return False  # Absent or damaged: the next write mends it.
        check_format_version(version, FORMAT_VERSION, f"the sentence cache at {self.location}")
        return True

    def _check_bucket(self) -> None:
        """Some servers, and s3fs itself, make the bucket that a write names."""
        if hasattr(self._filesystem, "split_path"):
            bucket = self._filesystem.split_path(self._root)[0]
            if not self._filesystem.exists(bucket):
                raise StorageError(
                    f"the sentence cache at {self.location} cannot be opened: there is no bucket "
                    f"{bucket}",
                    "correct CMVFUSE_CACHE, or make the bucket first.",
                )

    def _list(self, folder: str, detail: bool) -> list:
        path = f"{self._root}/{folder}".rstrip("/")
        with self._explaining("listed"):
            self._filesystem.invalidate_cache(path)
            try:
                return self._filesystem.ls(path, detail=detail)
            except FileNotFoundError:
                return []

    def _write(self, relative: str, content: bytes) -> None:
        if isinstance(self._filesystem, LocalFileSystem):
            _write_for_the_team(Path(self._root), relative, content)
            return
        path = f"{self._root}/{relative}"
        try:
            self._filesystem.pipe_file(path, content)
        except FileNotFoundError:
            self._filesystem.mkdir(path.rpartition("/")[0], create_parents=False)
            self._filesystem.pipe_file(path, content)

    @contextmanager
    def _explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except CmvfuseError:
            raise
        except Exception as error:  # Each of fsspec's backends has exceptions of its own.
            raise StorageError(
                f"the sentence cache at {self.location} cannot be {action}: {error}",
                "check its free space and your access to it, or set CMVFUSE_CACHE to another "
                "place. A rerun resumes from what it holds.",
            ) from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _write_for_the_team(root: Path, relative: str, content: bytes) -> None:
    """Whoever may use the root may use what is in it, whatever the writer's umask and group."""
    path = root / relative
    root.mkdir(parents=True, exist_ok=True, mode=0o770)  # It holds reviews' words.
    path.parent.mkdir(exist_ok=True)
    like = root.stat()
    if path.parent != root:
        set_access(path.parent, like.st_gid, stat.S_IMODE(like.st_mode))
    with replacing(path, (like.st_gid, like.st_mode & 0o666)) as partial:
        partial.write_bytes(content)
