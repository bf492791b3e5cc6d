"""What the sentence cache holds, and removing some of it."""

import re
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta

from cmvfuse.pipeline.runner.cache.lookup import index_path
from cmvfuse.pipeline.runner.cache.store import SEGMENT_NAME, Store

_FOLDER_NAME = re.compile(r"\w+-.+")
_LEFT_BY_A_KILL = re.compile(rf"\.{SEGMENT_NAME.pattern}\.\w+\.partial")
_SECONDS_TO_WRITE = 3600


@dataclass(frozen=True, order=True)
class Segment:
    written: int
    folder: str
    name: str
    sentences: int
    size: int

    @property
    def stage(self) -> str:
        return self.folder.partition("-")[0]

    @property
    def identity(self) -> str:
        return self.folder.partition("-")[2]


def list_segments(store: Store) -> list[Segment]:
    """The cache's own files, oldest first. Whatever else lies in its folder is never touched."""
    segments = []
    for folder in filter(_FOLDER_NAME.fullmatch, store.names()):
        for name, size in store.sizes(folder).items():
            if match := SEGMENT_NAME.fullmatch(name):
                sentences = int(match["sentences"])
                segments.append(Segment(int(match["written"]), folder, name, sentences, size))
            elif (match := _LEFT_BY_A_KILL.fullmatch(name)) and (
                int(match["written"]) < time.time() - _SECONDS_TO_WRITE
            ):
                segments.append(Segment(int(match["written"]), folder, name, 0, size))
    return sorted(segments)


def choose_segments(
    oldest_first: list[Segment], *, older_than: timedelta | None, max_size: int | None
) -> list[Segment]:
    """Those past the age, the oldest of the rest until it fits the size, and unfinished files."""
    cutoff = time.time() - older_than.total_seconds() if older_than is not None else 0
    excess = sum(segment.size for segment in oldest_first) - max_size if max_size is not None else 0
    chosen = []
    for segment in oldest_first:
        if segment.written < cutoff or excess > 0 or not segment.sentences:
            chosen.append(segment)
            excess -= segment.size
    return chosen


def remove_segments(store: Store, segments: Iterable[Segment]) -> None:
    """Remove them, and this machine's index of them. Other machines' follow at their next run."""
    paths = [(segment.folder, segment.name) for segment in segments]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda path: store.remove(*path), paths))
    for folder in {folder for folder, _ in paths}:
        index_path(store, folder).unlink(missing_ok=True)
