"""One text a line, taken literally."""

from typing import IO

from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.streams import filled_lines


def recognises(head: Head) -> bool:
    return True


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in filled_lines(file, options.encoding):
        yield Entry(place, line)
