"""Bringing together the rows of one text, wherever a person added them or sorted them to.

The rows wait in a temporary file and their index in a temporary database, so memory stays flat.
"""

import heapq
import pickle
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from operator import itemgetter
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Fault, Tally
from cmvfuse.pipeline.ingest.readers.records import opinion_cells
from cmvfuse.pipeline.ingest.readers.records.cells import as_text, is_empty
from cmvfuse.pipeline.ingest.readers.records.fields import Record, Records
from cmvfuse.pipeline.ingest.readers.spool import Spool, needing_room, no_temporary_room

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE texts (digest, id, home, has_aspect, PRIMARY KEY (id, digest)) WITHOUT ROWID;
CREATE TABLE partial (number INTEGER PRIMARY KEY, digest, id, record);
CREATE TABLE moved (home, number, record, PRIMARY KEY (home, number)) WITHOUT ROWID;
"""


def joined(records: Records, roles: Mapping[str, Any], tally: Tally) -> Iterator[Record]:
    """The same rows, each after the first row that has its id and text.

    A row with an aspect or an opinion may leave out its id or its text, if the other places it.
    """
    try:
        with (
            needing_room(),
            tempfile.TemporaryDirectory() as folder,
            closing(sqlite3.connect(f"{folder}/rows.sqlite")) as database,
        ):
            yield from _Joiner(database, roles, tally).rows(records)
    except sqlite3.OperationalError as error:
        raise no_temporary_room(error) from None


class _Joiner:
    """A row's home is the number of its text's first row."""

    def __init__(
        self, database: sqlite3.Connection, roles: Mapping[str, Any], tally: Tally
    ) -> None:
        database.executescript(_SCHEMA)
        self._run, self._tally = database.execute, tally
        self._id, self._text = roles["id"], roles["text"]
        self._cells = itemgetter(self._id, self._text, roles["aspect"])

    def rows(self, records: Records) -> Iterator[Record]:
        staying = Spool(self._staying(records))
        yield from self._find_homes()
        stored = self._run("SELECT home, record FROM moved ORDER BY home, number")
        moved = ((home, pickle.loads(record)) for home, record in stored)
        latest, first = None, dict[Any, Any]()
        for home, row in heapq.merge(staying, moved, key=itemgetter(0)):
            if isinstance(row, tuple) and home == latest:
                row[1][self._id], row[1][self._text] = first[self._id], first[self._text]
            elif isinstance(row, tuple):
                latest, first = home, row[1]
            yield row

    def _staying(self, records: Records) -> Iterator[tuple[int, Record]]:
        """The rows that keep their place, with their homes. The others go to the database."""
        latest, home = None, 0
        for number, row in enumerate(records):
            if isinstance(row, Fault):
                latest = None
                yield number, row
                continue
            id_, text, aspect = self._cells(row[1])
            key = (None if is_empty(text) else hash(text), as_text(id_, "id").strip() or None)
            has_aspect = not is_empty(aspect) or opinion_cells.are_filled(row[1])
            if None in key and has_aspect:
                self._run(
                    "INSERT INTO partial VALUES (?, ?, ?, ?)", (number, *key, pickle.dumps(row))
                )
            elif key == latest and None not in key:
                yield home, row
            elif None in key or (earlier := self._earlier(key, number, has_aspect)) is None:
                latest, home = key, number
                yield home, row
            else:
                self._move(earlier, number, pickle.dumps(row))

    def _earlier(self, key: tuple[Any, Any], number: int, has_aspect: bool) -> int | None:
        """Note a text, or give its home if it is known. Two rows without aspects stay apart."""
        values = (*key, number, has_aspect)
        if self._run("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", values).rowcount:
            return None
        query = "SELECT home, has_aspect FROM texts WHERE digest = ? AND id = ?"
        home, had_aspect = self._run(query, key).fetchone()
        return home if has_aspect or had_aspect else None

    def _find_homes(self) -> Iterator[Fault]:
        if self._run("SELECT 1 FROM partial").fetchone():
            self._run("CREATE INDEX by_digest ON texts (digest)")
        for number, digest, id_, row in self._run("SELECT * FROM partial"):
            column, known = ("digest", digest) if id_ is None else ("id", id_)
            homes = self._run(
                f"SELECT home FROM texts WHERE {column} = ? LIMIT 2", [known]
            ).fetchall()
            if len(homes) > 1:
                yield Fault(
                    "the row could belong to several of the table's texts",
                    "give it both the id and the text of the one that it belongs to.",
                    pickle.loads(row)[0],
                )
            else:
                self._move(homes[0][0] if homes else number, number, row)

    def _move(self, home: int, number: int, row: bytes) -> None:
        self._tally["rows joined to their text from elsewhere in the table"] += home != number
        self._run("INSERT INTO moved VALUES (?, ?, ?)", (home, number, row))
