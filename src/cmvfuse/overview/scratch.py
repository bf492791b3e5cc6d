"""A database in a temporary file, for counting and sorting more than memory should hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cmvfuse.pipeline.ingest.readers.spool import no_temporary_room


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise no_temporary_room(error) from None
        raise
