"""Records of three lines: a sentence with `$T$`, its aspect, and its label."""

from typing import IO

from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Fault, Mention, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import MAX_TEXT_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

PLACEHOLDER = "$T$"


def recognises(head: Head) -> bool:
    return any(PLACEHOLDER in line for line in head.lines)


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    """The next `$T$` ends a broken record."""
    record: list[str] = []
    first = ""
    for place, line in filled_lines(file, options.encoding):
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
