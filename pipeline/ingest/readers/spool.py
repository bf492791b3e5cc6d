"""A list kept in a temporary file, so that going over a large input twice takes no memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")

_BATCH = 32


class Spool(Generic[Item]):
    """Takes all the items at once, and gives them back as often as asked."""

    def __init__(self, items: Iterable[Item]) -> None:
        # The file has no name, so only this object's own pickles are ever loaded.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._length = 0
        self._offsets = []
        remaining = iter(items)
        while batch := list(islice(remaining, _BATCH)):
            self._offsets.append(self._file.tell())
            pickle.dump(batch, self._file)
            self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
