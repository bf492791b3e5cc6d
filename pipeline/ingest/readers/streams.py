"""Opening a file, and reading it in pieces of bounded size."""

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

import webencodings

from cmvfuse.errors import CmvfuseError
from cmvfuse.pipeline.ingest.readers.entries import FileFault
from cmvfuse.pipeline.ingest.readers.options import MAX_NESTING, MAX_RECORD_CHARS
from cmvfuse.pipeline.ingest.readers.spool import needing_room

STANDARD_INPUT = Path("-")
ENCODING_FIX = (
    "name its encoding, as in `--encoding cp1252` or `--encoding utf-16` (`ingest.encoding`), "
    "or save it as UTF-8."
)
_UNDECODABLE = "cmvfuse.undecodable"
UNDECODED = "\udcff"
"""Stands for bytes that the encoding does not allow, until their line is known."""

codecs.register_error(_UNDECODABLE, lambda error: (UNDECODED, error.end))


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, unzipped and able to rewind. A pipe goes through a temporary file."""
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer
            if path != STANDARD_INPUT:
                file = stack.enter_context(path.open("rb"))
            if path == STANDARD_INPUT or not file.seekable():
                file = stack.enter_context(copied(file))
            is_gzipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            if is_gzipped:
                file = stack.enter_context(gzip.open(file))
            yield file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise FileFault(f"the gzip file is damaged or incomplete: {error}") from None
    except UnicodeError as error:  # Such as UTF-16 without its byte-order mark.
        raise FileFault(str(error), ENCODING_FIX) from None
    except OSError as error:
        raise FileFault(error.strerror or str(error)) from None


@contextmanager
def copied(file: IO[bytes]) -> Iterator[IO[bytes]]:
    with needing_room(), tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


@contextmanager
def binary(file: IO[bytes], kind: str) -> Iterator[IO[bytes]]:
    """For formats that are read from their end, by libraries that fail in many ways on damage."""
    try:
        with copied(file) if isinstance(file, gzip.GzipFile) else nullcontext(file) as plain:
            yield plain
    except CmvfuseError:
        raise
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise FileFault(f"this is not a readable {kind} file: {cause}") from None


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the file open: it is read again once its format is known."""


def decoded(file: IO[bytes], encoding: str) -> IO[str]:
    """The file's text from its start, with line ends as they are and `UNDECODED` for bad bytes."""
    file.seek(0)
    if is_utf8(encoding):  # The default, which a byte-order mark overrules.
        encoding = webencodings.decode(file.read(3), webencodings.UTF8)[1].name
        file.seek(0)
    return _Borrowed(file, encoding, _UNDECODABLE, newline="")


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name == "utf-8"


def numbered_lines(file: IO[bytes], encoding: str) -> Iterator[tuple[int, str]]:
    """Each line with its ending, less a byte-order mark: joined files have them in the middle."""
    text = decoded(file, encoding)
    for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_CHARS + 1), ""), 1):
        if len(line) > MAX_RECORD_CHARS:
            raise too_large(f"line {number}")
        if UNDECODED in line:
            raise undecodable(encoding, f"line {number}")
        yield number, line.removeprefix("\ufeff")


def filled_lines(file: IO[bytes], encoding: str) -> Iterator[tuple[str, str]]:
    """The place and content of each line that is not blank."""
    for number, line in numbered_lines(file, encoding):
        if line.strip():
            yield f"line {number}", line.rstrip("\r\n")


def undecodable(encoding: str, place: str) -> FileFault:
    return FileFault(f"these bytes are not {encoding} text", ENCODING_FIX, place)


def too_large(place: str) -> FileFault:
    return FileFault(f"the record is over the limit of {MAX_RECORD_CHARS:,} characters", "", place)


def too_deep(place: str) -> FileFault:
    return FileFault(f"the nesting is deeper than the limit of {MAX_NESTING} levels", "", place)
