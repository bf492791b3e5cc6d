"""The start of a file, by which its format is recognised."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.header import TOP_ROWS

_CHARS = 1 << 16


@dataclass(frozen=True)
class Head:
    suffix: str
    """The name's ending, in lower case, without its dot or a last `.gz`."""
    start: bytes
    text: str
    """From the first character that is not a space."""
    lines: list[str]
    """The first lines, with their endings."""
    options: ReadOptions

    @property
    def filled_lines(self) -> list[str]:
        return [line.strip() for line in self.lines if line.strip()]

    def mostly(self, is_so: Callable[[str], object]) -> bool:
        """Whether over half of the lines are so. A broken line must not hide a file's format."""
        lines = self.filled_lines
        return 2 * sum(bool(is_so(line)) for line in lines) > len(lines)


def read_head(file: IO[bytes], suffix: str, options: ReadOptions) -> Head:
    start = file.read(16)
    text = streams.decoded(file, options.encoding).read(_CHARS).removeprefix("\ufeff").lstrip()
    return Head(suffix, start, text, io.StringIO(text, newline="").readlines()[:TOP_ROWS], options)
