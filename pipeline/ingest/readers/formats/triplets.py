"""A sentence, `####`, and its annotation: ASTE's triplets, quadruples, or `word=TAG` pairs."""

import re
from itertools import accumulate
from typing import IO, Any

from cmvfuse.pipeline.ingest.readers.entries import (
    Entries,
    Entry,
    Fault,
    Mention,
    Tally,
    quoted,
    unnamed,
)
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.offsets import Span, word_spans
from cmvfuse.pipeline.ingest.readers.options import MAX_TEXT_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.records.cells import as_list, whole_number
from cmvfuse.pipeline.ingest.readers.records.spans import mention_of_terms
from cmvfuse.pipeline.ingest.readers.records.tokens import is_tag, tagged_spans
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

_MARK = re.compile(r"#{4}(?!#)")
_ANNOTATED = re.compile(r"####\s*(\[\s*[\[(\]]|\S+=[OTBS]\b)|^\d(\.0)? ?####")
_FIX = (
    "write it as in `good tea####[([1], [0], 'POS')]` or `good tea####good=O tea=T-POS`. "
    "If each whole line is a text, pass `--format text`."
)


def recognises(head: Head) -> bool:
    return head.mostly(lambda line: _ANNOTATED.search(line) or _are_pairs(line))


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    for place, line in filled_lines(file, options.encoding):
        try:
            yield _entry(place, line)
        except Fault as fault:
            yield fault.at(place)


def _entry(place: str, line: str) -> Entry:
    if _are_pairs(line):
        line = " ".join(pair.rpartition("=")[0] for pair in line.split()) + f"####{line}"
    text, *rest = _MARK.split(line)
    if not rest:
        raise Fault("the line has no `####`", _FIX)
    if whole_number(text) is not None and as_list(rest[0]) is None and not _are_pairs(rest[0]):
        return Entry(place, "####".join(rest).strip(), columns={"label": text.strip()})
    if len(text) > MAX_TEXT_CHARS:
        return Entry(place, text)  # To be refused as any long text is.
    items = as_list(rest[0])
    if items is not None:
        words = word_spans(text)
        mentions = [_listed(item, text, words) for item in items]
    elif _are_pairs(rest[0]) or not rest[0].strip():
        mentions = _tagged(rest[0].split(), text)
    else:
        raise Fault(f"after `####` stands neither a list nor tags: {quoted(rest[0])}", _FIX)
    columns: dict[str, Any] = {f"column_{n}": part for n, part in enumerate(rest[1:], 3)}
    return Entry(place, text.rstrip(), mentions, columns=columns, has_token_terms=True)


def _listed(item: Any, text: str, words: list[Span]) -> Mention:
    if not isinstance(item, list | tuple) or not 2 <= len(item) <= 4:
        raise Fault(f"{quoted(item)} is not a triplet or a quadruple", _FIX)
    if isinstance(item[0], str):
        return mention_of_terms(item)
    label = item[min(2, len(item) - 1)]
    spans = (_by_places(part, text, words) for part in item[1:] if isinstance(part, list | tuple))
    opinions = list(filter(None, spans))
    aspect = _by_places(item[0], text, words) or unnamed()
    aspect.label, aspect.opinions, aspect.may_repeat = label, opinions, True
    return aspect


def _by_places(places: Any, text: str, words: list[Span]) -> Mention | None:
    """The words from the first place to the last. No place, or -1, stands for none."""
    if places in ([], [-1], [-1, -1]):
        return None
    is_list = isinstance(places, list | tuple) and len(places) > 0
    if not is_list or not all(type(place) is int and 0 <= place < len(words) for place in places):
        raise Fault(f"{quoted(places)} are not places among the sentence's {len(words)} words")
    start, end = words[min(places)][0], words[max(places)][1]
    return Mention(text[start:end], start, end)


def _are_pairs(line: str) -> bool:
    pairs = (pair.rpartition("=") for pair in line.split())
    return (
        "=" in line and "####" not in line and all(word and is_tag(tag) for word, _, tag in pairs)
    )


def _tagged(pairs: list[str], text: str) -> list[Mention]:
    """The tagged words are the text's, but split and punctuated otherwise: letters line them up."""
    words = [pair.rpartition("=")[0] for pair in pairs]
    letters = [offset for offset, character in enumerate(text) if character.isalnum()] or [0]
    before = [0, *accumulate(sum(map(str.isalnum, word)) for word in words)]
    mentions = list(tagged_spans([pair.rpartition("=")[2] for pair in pairs]))
    for mention in mentions:
        first = mention.start or 0
        mention.term = " ".join(words[first : mention.end])
        mention.start, mention.end = letters[min(before[first], len(letters) - 1)], None
    return mentions
