"""Opening a corpus."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from cmvfuse.errors import InputError


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, which is gzipped if its name ends in `.gz`."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read: {error}", "check the path, and save the file as UTF-8."
        ) from error
