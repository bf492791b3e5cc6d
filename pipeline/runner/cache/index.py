"""This machine's searchable copy of one parser's segments, in SQLite.

A lookup reads a few pages however large the cache is, and a segment is fetched once, however its
sentences are scattered over a corpus. The copy can be deleted at any time between runs.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from cmvfuse.pipeline.runner.task import Key, Outcome, has_raised

_TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS entries (key BLOB, segment INTEGER, outcome BLOB, checksum INTEGER);
CREATE INDEX IF NOT EXISTS entries_by_key ON entries (key);
"""
# Where two writers parsed one sentence, every machine takes the same, earlier one.
_FIND = """
SELECT key, CAST(ifnull(outcome, '') AS BLOB), checksum
FROM entries JOIN segments ON segments.id = segment WHERE key IN ({}) ORDER BY name
"""
_KEYS_PER_QUERY = 500


def connect(path: Path | None) -> sqlite3.Connection:
    """Without a path, a database that spills to disk as it grows, and ends with the process."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    return sqlite3.connect(path or "", timeout=600, check_same_thread=False)


def is_damage(error: sqlite3.Error) -> bool:
    """A full disk or a lock raises a subclass."""
    return type(error) is sqlite3.DatabaseError


class Index:
    def __init__(self, path: Path | None) -> None:
        self._database = connect(path)
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def segment_names(self) -> set[str]:
        return {name for (name,) in self._database.execute("SELECT name FROM segments")}

    def add(self, segments: Mapping[str, Mapping[Key, Outcome]]) -> None:
        with self._database:
            for name, outcomes in segments.items():
                added = self._database.execute(
                    "INSERT OR IGNORE INTO segments (name) VALUES (?)", (name,)
                )
                if added.rowcount:
                    encoded = ((key, outcome.encode()) for key, outcome in outcomes.items())
                    self._database.executemany(
                        "INSERT INTO entries VALUES (?, ?, ?, ?)",
                        ((k, added.lastrowid, v, zlib.crc32(k + v)) for k, v in encoded),
                    )

    def drop(self, names: Iterable[str]) -> None:
        with self._database:
            dropped = self._database.executemany(
                "DELETE FROM segments WHERE name = ?", ((name,) for name in names)
            )
            if dropped.rowcount > 0:
                self._database.execute(
                    "DELETE FROM entries WHERE segment NOT IN (SELECT id FROM segments)"
                )

    def find(self, keys: list[Key]) -> dict[Key, Outcome]:
        found: dict[Key, Outcome] = {}
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = _FIND.format(",".join("?" * len(some)))
            for key, outcome, checksum in self._database.execute(query, some).fetchall():
                if zlib.crc32(key + outcome) != checksum:
                    raise sqlite3.DatabaseError("an entry does not match its checksum")
                if key not in found or has_raised(found[key]):
                    found[key] = outcome.decode()
        return found


class SeenKeys:
    """A set of keys that keeps memory flat."""

    def __init__(self) -> None:
        self._database = connect(None)
        self._database.execute("CREATE TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID")

    def close(self) -> None:
        self._database.close()

    def add_new(self, keys: Iterable[Key]) -> list[Key]:
        """Add the keys, and return those that were not here before."""
        insert = "INSERT OR IGNORE INTO seen VALUES (?)"
        return [key for key in keys if self._database.execute(insert, (key,)).rowcount]
