"""ACOS: a sentence, then after each tab an aspect, its category, its polarity and its opinion."""

import re
from typing import IO

from cmvfuse.formats.records import POLARITIES
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, Mention, Tally, quoted, unnamed
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.tokens import token_entry
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

_SPAN = r"(?:-1,-1|(\d{1,9}),(\d{1,9}))"
_QUADRUPLE = re.compile(rf"{_SPAN} \S+ ([012]) {_SPAN}")


def recognises(head: Head) -> bool:
    return head.mostly(lambda line: _QUADRUPLE.fullmatch(line.rpartition("\t")[2]))


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in filled_lines(file, options.encoding):
        sentence, *cells = line.strip().split("\t")
        try:
            yield token_entry(place, sentence.split(), list(map(_mention, cells)), tally)
        except Fault as fault:
            yield fault.at(place)


def _mention(cell: str) -> Mention:
    found = _QUADRUPLE.fullmatch(cell.strip())
    if found is None:
        raise Fault(f"{quoted(cell)} is not a quadruple such as `1,2 FOOD#QUALITY 2 0,1`")
    label = POLARITIES[int(found[3])]
    opinions = [Mention(None, int(found[4]), int(found[5]))] if found[4] else []
    if not found[1]:
        return unnamed(label, opinions)
    start, end = int(found[1]), int(found[2])
    return Mention(None, start, end, label=label, may_repeat=True, opinions=opinions)
