"""A word and its tag on each line, and a blank line after each sentence: CoNLL, and `.atepc`.

PyABSA's `.atepc` adds the polarity as a last column, and repeats a sentence for each aspect.
"""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.labels import is_polarity
from cmvfuse.pipeline.ingest.readers.options import MAX_RECORD_CHARS, MAX_TEXT_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.records.cells import whole_number
from cmvfuse.pipeline.ingest.readers.records.tokens import is_tag, tagged_spans, token_entry

_NO_POLARITY = (None, "-100", "-999")
_MOST_COLUMNS = 6
_HEADER = re.compile(r"(?i)(word|token)s?\s(.*\s)?\w*(tag|label)s?")


class _Word(NamedTuple):
    place: str
    word: str
    tag: str
    polarity: str | None


def recognises(head: Head) -> bool:
    is_tagged = any(word and word.tag == "O" for word in map(_word, head.filled_lines))
    return is_tagged and len(head.filled_lines) > 1 and head.mostly(_word)


def _word(line: str, place: str = "", is_numbered: bool = False) -> _Word | None:
    cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line.strip() else " ")]
    cells = list(filter(None, cells))[is_numbered:]
    if not 2 <= len(cells) <= _MOST_COLUMNS:
        return None
    if is_tag(cells[-1]):
        return _Word(place, cells[0], cells[-1], None)
    is_label = is_polarity(cells[-1]) or whole_number(cells[-1]) is not None
    if len(cells) > 2 and is_tag(cells[-2]) and is_label:
        return _Word(place, " ".join(cells[:-2]), cells[-2], cells[-1])
    return None


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for lines in _sentences(file, options):
        try:
            if words := list(_words(lines)):
                yield _entry(words, tally)
        except Fault as fault:
            yield fault.at(lines[0][0])


def _sentences(file: IO[bytes], options: ReadOptions) -> Iterator[list[tuple[str, str]]]:
    lines: list[tuple[str, str]] = []
    size = 0
    for number, line in streams.numbered_lines(file, options.encoding):
        if number == 1 and _HEADER.fullmatch(line.strip()):
            continue
        if line.strip():
            lines.append((f"line {number}", line))
            size += len(line)
        elif lines:
            yield lines
            lines, size = [], 0
        if 2 * len(lines) > MAX_TEXT_CHARS or size > MAX_RECORD_CHARS:
            raise FileFault(
                f"the sentence is over the limit of {MAX_TEXT_CHARS:,} characters",
                "put a blank line after each sentence.",
                lines[0][0],
            )
    if lines:
        yield lines


def _words(lines: list[tuple[str, str]]) -> Iterator[_Word]:
    firsts = [line.split()[0] for _, line in lines if not line.startswith("#")]
    is_numbered = firsts == [str(number + 1) for number in range(len(firsts))]
    for place, line in lines:
        word = _word(line, place, is_numbered) or _word(line, place)
        if line.startswith("-DOCSTART-") or (word is None and line.startswith("#")):
            continue
        if word is None:
            raise Fault(
                f"{quoted(line.strip())} is not a word and a tag such as O or B-POS", "", place
            )
        yield word


def _entry(words: list[_Word], tally: Tally) -> Entry:
    # Early releases of PyABSA write -1 for no polarity, and number the polarities from 0.
    is_early = any(word.tag == "O" and word.polarity == "-1" for word in words)
    none = (*_NO_POLARITY, "-1") if is_early else _NO_POLARITY
    for word in words:
        if word.tag == "O" and word.polarity not in none:
            problem = f"{quoted(word.word)} has a polarity, but is not tagged as an aspect"
            raise Fault(problem, "put the polarity on the aspect's own lines.", word.place)
    mentions = list(tagged_spans([word.tag for word in words]))
    for mention in mentions:
        polarity = words[mention.start or 0].polarity
        if polarity is not None:
            mention.label, mention.may_repeat = None if polarity in none else polarity, True
    return token_entry(words[0].place, [word.word for word in words], mentions, tally)
