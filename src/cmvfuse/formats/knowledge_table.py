"""The knowledge vectors, as they travel beside the shards and inside every model folder."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from cmvfuse.errors import StorageError, check_format_version
from cmvfuse.formats.checksums import verify_checksums
from cmvfuse.system.files import digest_path, digest_values, replacing

FORMAT_VERSION = 1

_VECTORS, _WORDS = "vectors.npy", "words.json.gz"


@dataclass(frozen=True, eq=False)
class KnowledgeTable:
    """Words and their vectors. A view that is switched off has a table without rows."""

    words: list[str]
    """In lower case, one for each row of `vectors`."""
    vectors: np.ndarray
    """(rows, dimensions), int8. Only directions count: the model scales rows to length 1."""
    forms: dict[str, str]
    """The lemmas of irregular forms, such as `ate`."""

    def save(self, folder: Path) -> None:
        with replacing(folder / _VECTORS) as partial, partial.open("wb") as file:
            np.save(file, np.ascontiguousarray(self.vectors), allow_pickle=False)
        content = {"format_version": FORMAT_VERSION, "words": self.words, "forms": self.forms}
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        with replacing(folder / _WORDS) as partial:
            partial.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))

    @classmethod
    def load(cls, folder: Path) -> Self:
        verify_checksums(folder)
        try:
            content = json.loads(gzip.decompress((folder / _WORDS).read_bytes()))
            check_format_version(content["format_version"], FORMAT_VERSION, folder)
            table = cls(content["words"], np.load(folder / _VECTORS), content["forms"])
        except (OSError, EOFError, KeyError, ValueError, zlib.error) as error:
            raise _unreadable(folder, error) from error
        if len(table.words) != len(table.vectors):
            raise _unreadable(folder, "its words and vectors differ in number")
        return table


def table_identity(folder: Path) -> str:
    """A short hash of the table in `folder`, whatever else lies beside it."""
    for name in (_VECTORS, _WORDS):
        if not (folder / name).is_file():
            raise _unreadable(folder, f"{name} is missing")
    return digest_values(digest_path(folder / _VECTORS), digest_path(folder / _WORDS))


def _unreadable(folder: Path, cause: object) -> StorageError:
    return StorageError(
        f"the knowledge table in {folder} cannot be read: {cause}", "run `dvc pull` or `dvc repro`."
    )
