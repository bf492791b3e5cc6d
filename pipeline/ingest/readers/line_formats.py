"""Formats made of lines: plain text, PyABSA's inline markup, and three-line `$T$` records."""

import re
from collections.abc import Iterator
from typing import IO

from cmvfuse.pipeline.ingest.readers.entries import (
    Entries,
    Entry,
    Fault,
    Mention,
    Tally,
    attach_labels,
)
from cmvfuse.pipeline.ingest.readers.options import MAX_TEXT_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.streams import numbered_lines

PLACEHOLDER = "$T$"

_MARKER = re.compile(r"(\[(?:[BE]-)?ASP\])")
_CLOSERS = {"[B-ASP]": "[E-ASP]", "[ASP]": "[ASP]"}
_BEFORE_LABELS = re.compile(r"\$LABEL\$|!sent!")


def _filled_lines(file: IO[bytes], options: ReadOptions) -> Iterator[tuple[str, str]]:
    for number, line in numbered_lines(file, options.encoding):
        if line.strip():
            yield f"line {number}", line.rstrip("\r\n")


def read_plain(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in _filled_lines(file, options):
        yield Entry(place, line)


def read_inline(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    """Plain text in which any line may mark its aspects."""
    for place, line in _filled_lines(file, options):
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
        mentions.append(Mention(start=start, end=start + len(term.strip())))
        offset += len(before) + len(term)
    if labels := "".join(tail).replace(",", " ").split():
        attach_labels(mentions, labels, options.ignore_labels)
    return "".join(pieces[::2]), mentions


def read_three_line(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    """A sentence with `$T$`, its aspect, its label. The next `$T$` ends a broken record."""
    record: list[str] = []
    first = ""
    for place, line in _filled_lines(file, options):
        if record and (len(record) == 3 or PLACEHOLDER in line):
            yield _fill_in(first, record, tally)
            record = []
        first = first if record else place
        record.append(line)
    if record:
        yield _fill_in(first, record, tally)


def _fill_in(place: str, record: list[str], tally: Tally) -> Entry | Fault:
    fix = (
        f"give each record three lines: a sentence with {PLACEHOLDER}, the aspect, the label; "
        "for one text a line, pass `--format text`."
    )
    if PLACEHOLDER not in record[0]:
        return Fault(f"{PLACEHOLDER} is missing from the record's first line", fix, place)
    if len(record) < 3:
        return Fault("the record is incomplete: its aspect or label is missing", fix, place)
    sentence, term, label = record[0], record[1].strip(), record[2]
    uses = sentence.count(PLACEHOLDER)
    if uses * len(term) > MAX_TEXT_CHARS:
        return Fault(f"the text is over the limit of {MAX_TEXT_CHARS:,} characters", "", place)
    tally[f"aspects chosen as the first of several {PLACEHOLDER}"] += uses > 1
    start = sentence.index(PLACEHOLDER)
    mention = Mention(term, start, start + len(term), label=label)
    return Entry(place, sentence.replace(PLACEHOLDER, term), [mention])
