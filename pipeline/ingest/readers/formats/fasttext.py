"""fastText's lines, where words such as `__label__2` give the whole text's labels."""

import re
from typing import IO

from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

_LABEL = re.compile(r"(?<![^\s,])__label__([^\s,]+)(?: ?,)?\s*")


def recognises(head: Head) -> bool:
    return head.mostly(_LABEL.search) and bool(_LABEL.search(head.lines[0]))


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in filled_lines(file, options.encoding):
        labels = " ".join(_LABEL.findall(line))
        yield Entry(place, _LABEL.sub("", line).rstrip(), columns={"label": labels})
