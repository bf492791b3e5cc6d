"""From texts to sentences of words, with offsets into the user's text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from cmvfuse.formats.markup import without_markup
from cmvfuse.formats.records import Aspect, Opinion, Row, Text
from cmvfuse.pipeline.ingest.words import Span, plain_word_spans, word_spans

MAX_WORDS = 100
"""A longer sentence is cut: the parsers' time grows with the cube of the length."""
MAX_GIVEN_WORDS = 200
"""The same for a text that is said to be one sentence."""

RUN_ON = "run-on sentences cut"

_CLAUSE_ENDS = frozenset({",", ";", ":", "...", "…", "--", "—", "，"})
_FINAL_ABBREVIATIONS = frozenset({"etc.", "a.m.", "p.m."})
_STOP = re.compile(r"[!?]+|[.。！？．｡‼‽⁇⁈⁉؟۔।॥։።။។]")
_LINE_BREAK = re.compile(r"\r\n?|[\n\u2028\u2029]")


def sentence_rows(
    texts: Iterable[Text], source: str, tally: Counter[str] | None = None
) -> Iterator[Row]:
    """Rows of `schema.SENTENCES`. A text without words gives none, but takes its `text_index`."""
    count = 0
    for index, text in enumerate(texts):
        for row in text_rows(text, source, tally):
            yield {"id": count, "text_index": index} | row
            count += 1


def text_rows(text: Text, source: str, tally: Counter[str] | None = None) -> list[Row]:
    """One text's sentences, not yet numbered. `tally` counts the run-on ones that were cut."""
    spans, firsts = _words_and_firsts(text)
    if not spans:
        return []
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    words = [text.text[start:end] for start, end in spans]
    marked: list[Aspect | Opinion] = [*text.aspects, *text.opinions]
    covered = [_covered(span.start, span.end, starts, ends) for span in marked]
    inside = {word for first, last in covered for word in range(first + 1, last)}

    limit = MAX_GIVEN_WORDS if text.pretokenized else MAX_WORDS
    bounds = [0]
    for end in sorted((firsts - inside - {0}) | {len(words)}):
        cuts = list(_cuts(words, bounds[-1], end, inside, limit))
        if cuts and tally is not None:
            tally[RUN_ON] += 1
        bounds += [*cuts, end]

    rows: list[Row] = [
        {
            "text_id": text.id,
            "group": text.group,
            "source": source,
            "sentence": text.text[starts[first] : ends[last - 1]],
            "words": words[first:last],
            "word_starts": starts[first:last],
            "word_ends": ends[first:last],
            "aspects": [],
            "opinions": [],
        }
        for first, last in pairwise(bounds)
    ]
    for span, (first, last) in zip(marked, covered, strict=True):
        index = bisect_right(bounds, first) - 1
        stored = {
            "term": span.term,
            "start": span.start,
            "end": span.end,
            "word_start": first - bounds[index],
            "word_end": last - bounds[index],
            "polarity": span.polarity,
        }
        if isinstance(span, Aspect):
            rows[index]["aspects"].append(stored)
        else:
            aspect = None if span.aspect is None else text.aspects[span.aspect]
            judged = {"aspect_start": aspect and aspect.start, "aspect_end": aspect and aspect.end}
            rows[index]["opinions"].append(stored | judged)
    return rows


def _covered(start: int, end: int, starts: list[int], ends: list[int]) -> Span:
    """The words that a span overlaps. One of invisible characters alone takes the next word."""
    first = min(bisect_right(ends, start), len(ends) - 1)
    return first, max(bisect_left(starts, end), first + 1)


def _words_and_firsts(text: Text) -> tuple[list[Span], set[int]]:
    """The words' spans, and which words begin a sentence."""
    if text.pretokenized:
        return word_spans(text.text, pretokenized=True), set()
    plain, places = without_markup(text.text)
    spans = plain_word_spans(plain)
    return [(places[start], places[end]) for start, end in spans], _sentence_starts(plain, spans)


def _sentence_starts(text: str, spans: list[Span]) -> set[int]:
    words = [text[start:end] for start, end in spans]
    firsts, has_stopped = set(), False
    for index, (word, after) in enumerate(pairwise([*words, ""])):
        if _STOP.fullmatch(word) or (word in _FINAL_ABBREVIATIONS and after.istitle()):
            has_stopped = True
        elif has_stopped and not all(unicodedata.category(mark)[0] == "P" for mark in word):
            firsts.add(_with_openers(index, words, spans))
            has_stopped = False
    if _LINE_BREAK.search(text):
        for index, ((_, end), (start, _)) in enumerate(pairwise(spans), 1):
            breaks = len(_LINE_BREAK.findall(text, end, start))
            # A line that goes on in lower case was only wrapped.
            if breaks > 1 or (breaks and not words[index][0].islower()):
                firsts.add(index)
    return firsts


def _with_openers(first: int, words: list[str], spans: list[Span]) -> int:
    """Marks after a stop close its sentence, but for the quotes and brackets that open the next."""
    while words[first - 1] in ('"', "'", "“", "‘", "``", "(", "[", "-", "*", "#", "@"):
        is_closing = spans[first - 2][1] == spans[first - 1][0] and words[first - 1] in "\"'"
        if is_closing:
            break
        first -= 1
    return first


def _cuts(words: list[str], first: int, last: int, inside: set[int], limit: int) -> Iterator[int]:
    """Where to cut a run-on sentence: outside aspects, and after a comma if there is one."""
    while last - first > limit:
        # Neither side should be left a stub.
        latest = min(first + limit, last - limit // 5)
        free = [cut for cut in range(latest, first, -1) if cut not in inside]
        clauses = [
            cut for cut in free if words[cut - 1] in _CLAUSE_ENDS and cut - first > limit // 5
        ]
        later = (cut for cut in range(latest, last) if cut not in inside)
        first = next(iter(clauses or free or later), last)
        if first < last:
            yield first
