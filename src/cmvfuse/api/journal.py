"""The answers of a long run so far, kept beside its output, so that a killed run resumes."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from cmvfuse.errors import StorageError
from cmvfuse.pipeline.ingest.readers.spool import needing_room
from cmvfuse.system.files import remove_partials


class Journal:
    """A line of JSON per chunk, in order, each under a key that stands for all that decides it."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file, self._path = file, path

    def recall(self, key: str) -> Any | None:
        """The next entry, if it is whole and has this key. If not, it and all later ones go."""
        start = self._file.tell()
        line = self._file.readline()
        with suppress(ValueError, TypeError):
            found, entry = json.loads(line)
            if found == key and line.endswith(b"\n"):
                return entry
        self._file.truncate(self._file.seek(start))
        return None

    def record(self, key: str, entry: Any) -> None:
        with needing_room(self._path):
            self._file.write(json.dumps([key, entry], separators=(",", ":")).encode() + b"\n")
            self._file.flush()


@contextmanager
def journal_beside(output: Path | None) -> Iterator[Journal | None]:
    """The journal stays only if the block fails. A pipe or a device has none."""
    if output is None or output == Path("-") or (output.exists() and not output.is_file()):
        yield None
        return
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    path = output.with_name(f".{output.name[:100]}.resume")
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b")
    try:
        _lock(file, output)
        remove_partials(output)
        try:
            yield Journal(file, path)
        except BaseException:
            if not os.fstat(file.fileno()).st_size:
                path.unlink(missing_ok=True)
            raise
        path.unlink(missing_ok=True)
    finally:
        with suppress(OSError):  # Closing tries again to write what a full disk refused.
            file.close()


def _lock(file: IO[bytes], output: Path) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise StorageError(
            f"another run is writing {output}", "wait for it, or name another output."
        ) from None
    except OSError:
        pass  # Some network file systems have no locks.
