"""A sentence, `####`, and its annotation: ASTE's triplets, quadruples, or `word=TAG` pairs."""

import re
from itertools import groupby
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
from cmvfuse.pipeline.ingest.readers.records.tokens import in_text, is_tag, tagged_spans
from cmvfuse.pipeline.ingest.readers.streams import filled_lines

_MARK = re.compile(r"#{4}(?: #{4})*(?!#)")
_ANNOTATED = re.compile(r"####\s*(\[\s*[\[(\]]|\S+=[OTBS]\b)|^\d(\.0)? ?####")
_OPINION_TAGS = re.compile(r"(?:\S+=(?:O|S+) )++")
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
        has_opinions = len(rest) > 1 and bool(_OPINION_TAGS.fullmatch(rest[1].strip() + " "))
        mentions = _tagged(text, rest[0], rest.pop(1) if has_opinions else "")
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


def _tagged(text: str, aspect_pairs: str, opinion_pairs: str) -> list[Mention]:
    """An opinion tagged S judges the aspects tagged T, one tagged SS those tagged TT, and so on."""
    words, tags = _split_pairs(aspect_pairs)
    aspects = list(tagged_spans(tags))
    opinion_words, opinion_tags = _split_pairs(opinion_pairs)
    opinions: dict[str, list[Mention]] = {}
    for tag, run in groupby(range(len(opinion_tags)), opinion_tags.__getitem__):
        if tag != "O":
            places = list(run)
            opinions.setdefault("T" * len(tag), []).append(Mention(None, places[0], places[-1] + 1))
    for aspect in aspects:
        aspect.opinions = opinions.get(tags[aspect.start or 0].partition("-")[0], ())
    in_text([each for judging in opinions.values() for each in judging], opinion_words, text)
    return in_text(aspects, words, text)


def _split_pairs(pairs: str) -> tuple[list[str], list[str]]:
    parts = [pair.rpartition("=") for pair in pairs.split()]
    return [word for word, _, _ in parts], [tag for _, _, tag in parts]
