"""Cutting a sentence into spans: single words, and the phrases that mean one thing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cmvfuse.pipeline.amr.alignment.english import (
    FIXED_EXPRESSIONS,
    PARTICLES,
    PREPOSITIONS,
    VERB_EXPRESSIONS,
    is_content,
)
from cmvfuse.pipeline.amr.alignment.fragments import Fragment
from cmvfuse.pipeline.amr.alignment.graph import Graph
from cmvfuse.pipeline.amr.alignment.numeric import numeric_phrases
from cmvfuse.pipeline.amr.alignment.spelling import Spelling

Span = range
"""The positions of neighbouring words."""

_LONGEST_PHRASE = 12
_INSIDE_NAMES = ("-", ".", "&", "'s", "of", "the")
_EXPRESSIONS: dict[str, list[tuple[str, ...]]] = {}
for _expression in sorted(FIXED_EXPRESSIONS | VERB_EXPRESSIONS):
    _EXPRESSIONS.setdefault(_expression[0], []).append(_expression)


def find_spans(
    words: Sequence[str], graph: Graph, fragments: Sequence[Fragment], spelling: Spelling
) -> list[Span]:
    """Cover the lower-case words with spans. Of two phrases that overlap, the longer wins."""
    stems = {fragment.label for fragment in fragments}
    phrases = [
        *_spelt_out(words, fragments, spelling),
        *numeric_phrases(words, graph, stems, spelling),
        *_hyphenated(words, stems, spelling),
        *_written_apart(words, stems, spelling),
        *_expressions(words, graph, stems, spelling),
    ]
    span_at = [range(position, position + 1) for position in range(len(words))]
    for phrase in sorted(phrases, key=len, reverse=True):
        if phrase.stop <= len(words) and all(len(span_at[position]) == 1 for position in phrase):
            span_at[phrase.start : phrase.stop] = [phrase] * len(phrase)
    return list(dict.fromkeys(span_at))


def head_of(span: Span, words: Sequence[str]) -> int:
    """The last content word before any preposition: *York*, *pull* (up), *Bank* (of America)."""
    head = None
    for position in span:
        word = words[position]
        if head is not None and (word in PREPOSITIONS or word in PARTICLES):
            break
        if is_content(word):
            head = position
    return span.start if head is None else head


def _spelt_out(
    words: Sequence[str], fragments: Sequence[Fragment], spelling: Spelling
) -> Iterator[Span]:
    """Names, and concepts such as `put-off-06`: whole, or else a part with two content words."""
    for keys in dict.fromkeys(f.keys for f in fragments if 1 < len(f.keys) <= _LONGEST_PHRASE):
        whole = [span for span, count in _runs(words, keys, spelling) if count == len(keys)]
        yield from whole
        for first in range(0 if whole else len(keys) - 1):
            for span, count in _runs(words, keys[first:], spelling):
                if sum(map(is_content, keys[first : first + count])) > 1:
                    yield span


def _runs(
    words: Sequence[str], keys: Sequence[str], spelling: Spelling
) -> Iterator[tuple[Span, int]]:
    """Each run of words that spells the first keys, with the number that it spells."""
    for start in range(len(words)):
        end, matched = start, 0
        for position in range(start, min(start + 2 * len(keys), len(words))):
            if matched < len(keys) and spelling.likeness(keys[matched], words[position]) >= 0.3:
                end, matched = position + 1, matched + 1
            elif not matched or words[position] not in _INSIDE_NAMES:
                break
        if matched:
            yield range(start, end), matched


def _hyphenated(words: Sequence[str], stems: set[str], spelling: Spelling) -> Iterator[Span]:
    """`grown - ups`, unless each side is a concept of its own."""
    for hyphen in range(1, len(words) - 1):
        sides = words[hyphen - 1], words[hyphen + 1]
        if (
            words[hyphen] == "-"
            and is_content(sides[0])
            and sides[1].isalpha()
            and (is_content(sides[1]) or sides[1] in PREPOSITIONS)
            and any(stems.isdisjoint(spelling.forms(side)) for side in sides)
        ):
            yield range(hyphen - 1, hyphen + 2)


def _written_apart(words: Sequence[str], stems: set[str], spelling: Spelling) -> Iterator[Span]:
    """`key board` or `any more`, for a concept of one word."""
    for start, (first, second) in enumerate(pairwise(words)):
        joined = first + second
        is_concept = len(second) > 1 and (joined in stems or joined.removesuffix("s") in stems)
        if is_concept and stems.isdisjoint(spelling.forms(first)):
            yield range(start, start + 2)


def _expressions(
    words: Sequence[str], graph: Graph, stems: set[str], spelling: Spelling
) -> Iterator[Span]:
    """Fixed expressions and phrasal verbs, unless the graph takes them word by word."""
    nouns = {node.stem for node in graph.nodes if not node.is_frame}
    for start, word in enumerate(words):
        forms = spelling.forms(word)
        for form in forms:
            for expression in _EXPRESSIONS.get(form, ()):
                span = range(start, start + len(expression))
                if (
                    tuple(words[start + 1 : span.stop]) == expression[1:]
                    and (form == word or expression in VERB_EXPRESSIONS)
                    and sum(part in stems for part in expression) < 2
                ):
                    yield span
        particle = "".join(words[start + 1 : start + 2])
        is_verb = is_content(word) and nouns.isdisjoint(forms)
        if particle in PARTICLES and particle not in stems and is_verb:
            yield range(start, start + 2)
