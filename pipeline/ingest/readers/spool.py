"""A list kept in a temporary file, so that going over a large input twice takes no memory."""

import errno
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from cmvfuse.errors import StorageError

_BATCH = 32
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def no_temporary_room(cause: object) -> StorageError:
    return StorageError(
        f"the temporary folder {tempfile.gettempdir()} has no room for the texts: {cause}",
        "free some space there, or set TMPDIR to a folder that has it.",
    )


@contextmanager
def needing_room(path: Path | None = None) -> Iterator[None]:
    """Say where a write ran out of space: at `path`, or else in the temporary folder."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        if path is None:
            raise no_temporary_room(error.strerror) from None
        raise StorageError(
            f"there is no room for {path}: {error.strerror}", "free some space, or write elsewhere."
        ) from None


class Spool[Item]:
    """Takes all the items at once, and gives them back as often as asked."""

    def __init__(self, items: Iterable[Item]) -> None:
        # The file has no name, so only this object's own pickles are ever loaded.
        with needing_room():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._length = 0
        self._offsets = []
        remaining = iter(items)
        while batch := list(islice(remaining, _BATCH)):
            self._offsets.append(self._file.tell())
            with needing_room():
                pickle.dump(batch, self._file)
                self._file.flush()
            self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries again to write what a full disk refused.
        file.close()
