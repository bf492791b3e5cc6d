"""PyABSA's inline markup: plain text in which any line may mark its aspects."""

import re
from typing import IO

from cmvfuse.pipeline.ingest.readers.entries import (
    Entries,
    Entry,
    Fault,
    Mention,
    Tally,
    attach_labels,
)
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

_MARKER = re.compile(r"(\[(?:[BE]-)?ASP\])")
_CLOSERS = {"[B-ASP]": "[E-ASP]", "[ASP]": "[ASP]"}
_BEFORE_LABELS = re.compile(r"\$LABEL\$|!sent!")


def recognises(head: Head) -> bool:
    """By the first line, which in a table would be a header without marks."""
    return any(_MARKER.search(line) or _BEFORE_LABELS.search(line) for line in head.lines[:1])


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in filled_lines(file, options.encoding):
        try:
            yield Entry(place, *_unmark(line, options))
        except Fault as fault:
            yield fault.at(place)


def _unmark(line: str, options: ReadOptions) -> tuple[str, list[Mention]]:
    marked, *tail = _BEFORE_LABELS.split(line, maxsplit=1)
    pieces = _MARKER.split(marked.rstrip() if tail else marked)
    mentions, offset = [], 0
    for index in range(0, len(pieces) - 1, 4):
        before, opener, term, *closer = pieces[index : index + 4]
        if opener not in _CLOSERS:
            raise Fault(f"{opener} is unmatched: no [B-ASP] opens it")
        if closer != [_CLOSERS[opener]]:
            raise Fault(f"{opener} is not closed by {_CLOSERS[opener]}")
        start = offset + len(before) + len(term) - len(term.lstrip())
        mentions.append(Mention(term.strip() or None, start, start + len(term.strip())))
        offset += len(before) + len(term)
    if labels := "".join(tail).replace(",", " ").split():
        if len(labels) == 1 and len({(each.term or "").casefold() for each in mentions}) <= 1:
            labels *= len(mentions)  # One label for each mention of a term, or for the whole text.
        attach_labels(mentions, labels, options.ignore_labels)
    return "".join(pieces[::2]), mentions
