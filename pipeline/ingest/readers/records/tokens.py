"""Texts that are given as words, with aspects marked by the words' places or by a tag on each."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Entry, Fault, Mention, Tally, quoted

# BIO, BIOES and BILOU, and the T of end-to-end ABSA, whose second aspect may be TT.
_TAG = re.compile(r"O|(?P<part>[BIESLU]|T+)(?:[-_](?P<label>\S+))?")


def is_tag(value: Any) -> bool:
    return isinstance(value, str) and bool(_TAG.fullmatch(value))


def with_tags(cell: str) -> tuple[list[str], list[str]]:
    """The words and tags of `good\\O tea\\B`. In `O B`, the words are empty."""
    parts = [pair.rpartition("\\") for pair in cell.split()]
    return [word for word, _, _ in parts], [tag for _, _, tag in parts]


def tagged_spans(tags: Sequence[str]) -> Iterator[Mention]:
    """The aspects that tags mark, with offsets that count words."""
    mention, previous = None, ""
    for index, tag in enumerate([*tags, "O"]):
        found = _TAG.fullmatch(tag)
        if found is None:
            raise Fault(f"{quoted(tag)} is not a tag such as O, B-POS or I-POS")
        part, label = found["part"] or "O", found["label"]
        goes_on = part == previous if part[0] == "T" else part in "IEL" and previous in "BI"
        if mention and goes_on and label in (None, mention.label):
            mention.end = index + 1
        else:
            if mention:
                yield mention
            mention = None if part == "O" else Mention(None, index, index + 1, label=label)
        previous = part


def in_text(mentions: list[Mention], words: Sequence[str], text: str) -> list[Mention]:
    """From places among words to a text that is split and punctuated otherwise, by its letters."""
    letters = [offset for offset, character in enumerate(text) if character.isalnum()] or [0]
    before = [0, *accumulate(sum(map(str.isalnum, word)) for word in words)]
    for mention in mentions:
        first = mention.start or 0
        mention.term = " ".join(words[first : mention.end])
        mention.start, mention.end = letters[min(before[first], len(letters) - 1)], None
    return mentions


def token_entry(place: str, words: list[str], mentions: list[Mention], tally: Tally) -> Entry:
    """The words joined by spaces, with the mentions' offsets turned from words to characters."""
    tally["tokens that are empty or hold a space, and so are not one word"] += sum(
        not word or " " in word for word in words
    )
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    for mention in [*mentions, *(opinion for each in mentions for opinion in each.opinions)]:
        for offset in (mention.start, mention.end):
            if mention.term is None and not 0 <= (offset or 0) <= len(words):
                raise Fault(f"the offset {offset} lies outside the {len(words)} tokens")
        if mention.start is not None:
            mention.start = starts[min(max(mention.start, 0), len(words))]
        if mention.end is not None:
            mention.end = max(starts[min(max(mention.end, 0), len(words))] - 1, 0)
    return Entry(place, " ".join(words), mentions, pretokenized=True)
