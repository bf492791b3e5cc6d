"""The sentence cache: what each parser made of each sentence, for every data set and person."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from cmvfuse.errors import StorageError
from cmvfuse.pipeline.runner.cache.index import Index, is_damage
from cmvfuse.pipeline.runner.cache.store import SEGMENT_NAME, Store, folder_name
from cmvfuse.pipeline.runner.task import Key, Outcome, has_raised
from cmvfuse.system.files import digest_values, local_cache
from cmvfuse.system.progress import note

KEEP_INDEX_FROM = 20_000
"""Below this many sentences, indexing them afresh takes a moment and leaves nothing behind."""

REFRESH_SECONDS = 60.0
"""How often a run looks for what others have parsed since it began."""

_SEGMENTS_AT_ONCE = 64


def open_cache(location: str | Path | None = None) -> Store:
    """The cache at a folder or fsspec URL: by default `CMVFUSE_CACHE`, or else this user's own."""
    return Store(str(location or os.environ.get("CMVFUSE_CACHE") or local_cache() / "sentences"))


def index_path(store: Store, folder: str) -> Path:
    return local_cache() / "sentence_index" / digest_values(store.url) / f"{folder}.sqlite"


class TaskCache:
    """One parser's part of a cache. `expected` is how many sentences are about to be looked up."""

    def __init__(self, store: Store, stage: str, identity: str, expected: int = 0) -> None:
        self._store = store
        self._folder = folder_name(stage, identity)
        self._expected = expected
        self._path: Path | None = None
        self._index: Index | None = None
        self._refreshed = 0.0

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    def get(self, keys: Iterable[Key]) -> dict[Key, Outcome]:
        wanted = list(keys)
        return self._with_index(lambda index: index.find(wanted))

    def put(self, outcomes: Mapping[Key, Outcome]) -> None:
        """Store a chunk's outcomes, all or none."""
        raised_before = self.get(key for key, outcome in outcomes.items() if has_raised(outcome))
        news = {key: outcome for key, outcome in outcomes.items() if key not in raised_before}
        if news:
            name = self._store.write_segment(self._folder, news)
            self._with_index(lambda index: index.add({name: news}))

    def refresh(self) -> None:
        """Take in what others have stored, unless that was done a moment ago."""
        if self._index and time.monotonic() - self._refreshed >= REFRESH_SECONDS:
            listed = self._list_segments()
            self._with_index(lambda index: self._fetch(index, listed))

    def _with_index[T](self, action: Callable[[Index], T], *, may_rebuild: bool = True) -> T:
        try:
            return action(self._index or self._open())
        except sqlite3.Error as error:
            self.close()
            if not (may_rebuild and self._path and is_damage(error)):
                raise StorageError(
                    f"the sentence cache's index in {self._path or 'the temporary folder'} "
                    f"cannot be used: {error}",
                    "check the free space there. A rerun resumes from what the cache holds.",
                ) from error
        note(f"{self._path} is damaged, and is made again.")
        self._path.unlink(missing_ok=True)
        return self._with_index(action, may_rebuild=False)

    def _open(self) -> Index:
        listed = self._list_segments()
        path = index_path(self._store, self._folder)
        if self._expected + sum(listed.values()) >= KEEP_INDEX_FROM or path.exists():
            self._path = path
        index = Index(self._path)
        if unlisted := index.segment_names() - listed.keys():
            # Listed again, since another run on this machine may have just added them.
            index.drop(unlisted - self._list_segments().keys())
        self._fetch(index, listed)
        self._index = index
        return index

    def _list_segments(self) -> dict[str, int]:
        """Each segment's name and number of sentences."""
        self._refreshed = time.monotonic()
        matches = map(SEGMENT_NAME.fullmatch, self._store.names(self._folder))
        return {match.string: int(match["sentences"]) for match in matches if match}

    def _fetch(self, index: Index, listed: Iterable[str]) -> None:
        names = sorted(set(listed) - index.segment_names())
        if len(names) > 10 * _SEGMENTS_AT_ONCE:
            note(f"Indexing {len(names):,} new files of the sentence cache.")
        with ThreadPoolExecutor(16) as pool:
            for start in range(0, len(names), _SEGMENTS_AT_ONCE):
                some = names[start : start + _SEGMENTS_AT_ONCE]
                read = pool.map(partial(self._store.read_segment, self._folder), some)
                index.add({name: held for name, held in zip(some, read, strict=True) if held})
