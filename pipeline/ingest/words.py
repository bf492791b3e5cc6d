"""Words, split as the Penn Treebank does: marks come off a run's two ends, then from inside it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from cmvfuse.formats.markup import without_markup

Span = tuple[int, int]

MAX_CHUNK_CHARS = 80
"""The time on an unspaced run grows with the square of its length, so longer ones are cut."""

_CHUNK = re.compile(r"[^\s\u200b\ufeff]+")
_GIVEN_WORD = re.compile(r"[^ \t\r\n]+")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[\w/]")
_PIECE = re.compile(rf"\w+|\W{{1,{MAX_CHUNK_CHARS // 8}}}")

_ICON = "©"
"""Stands for every pictograph while a run is split."""
_EMOJI_GLUE = re.compile("[\u200d\ufe0f\u20e3\U0001f3fb-\U0001f3ff]+")
_LETTER = r"[^\W\d_]"
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))"
_FACE = r">?[:;=]['-]?(?:\){1,3}|\({1,3})|</?3{1,3}"
_MONEY = r"(?:US|[AC])?\$|[£¥฿₠-₿]"
_UNIT = r"[kcdmnµ]?m[²³]?|[kmµ]?g|[KMGT]B?|[kmgt]b|t|in|ft|yd|lb|oz|mph|kmh|km/h|ha"
_WIDE_MARKS = "。？！，、；：～〈-】〔〕（）"
_EITHER_END = rf"[!?]+|\.\.+|[{_ICON}…,:;¿¡؟()\[\]{{}}<>_#*&—–'\"“”‘’‚„`´«»·।،۔؛{_WIDE_MARKS}]"

_WHOLE = re.compile(
    rf"""{_FACE} | {_CLITIC} | -[LR][RSC]B- | `` | '' | ’’ | w/o? | b/c | and/or | C\+\+
    | [:;=]-?[DPpOo/|*\]] | \([:;] | 8-\) | [-^>oO0;@][_.]+[-^<oO;@] | ¯\\_?\(ツ\)_?/¯
    | '(?:em|cause|bout|til) | (?:do|go|lov|hav|noth|someth)in['’] | ol['’]
    | (?:Mrs?|Ms|Dr|Prof|Gen|Gov|Rev|Sen|St|Mt|Jr|Inc|Ltd|Corp|Co|Bros|Ph\.D)\.
    | (?:etc|vs|[ap]\.m|[eE]\.g|[iI]\.e)\.""",
    re.VERBOSE,
)
_FUSED = re.compile(r"(?i:can(?=not$)|gon(?=na$)|got(?=ta$))|y['’](?=all$)|1?\d(?=[ap]\.?m\.?$)")
_PREFIX = re.compile(rf"--+|``|[-/~](?={_LETTER})|\+(?!\d)|[§%=]|{_MONEY}|{_EITHER_END}")
_SUFFIX = re.compile(
    rf"""(?: {_FACE} | -+ | [/%] | (?<={_LETTER}){_CLITIC} | ['’][sS] | '' | ’’ | {_EITHER_END}
    | (?<=\d)(?:\+|{_MONEY}|{_UNIT})
    | (?<=[^.A-Z])\. | (?<=[-\d'{_ICON}A-Z][A-Z])\. | (?<=^I)\. )$""",
    re.VERBOSE,
)
_INFIX = re.compile(
    rf"""\.\.+ | [!?]+ | --+ | [{_ICON}…–—()\[\]{{}}<>;"“”*=|~$，。！？、；：]
    | (?<!\d)[,:/] | [,:/](?!\d)
    | (?<=[a-z]{{2}})\.(?=[A-Z]) | (?<=\w)\.(?=[A-Z][a-z]) | (?<=[)"”])\.
    | (?<={_LETTER}){_CLITIC}(?!\w)""",
    re.VERBOSE,
)

# These keep their full stop only where the sentence goes on, which the next word shows.
_LEADS_ON = re.compile(r"approx|appx|aprox|apprx|esp|incl|excl|cf|viz|mrs?|dr|vs", re.IGNORECASE)
_BEFORE_NUMBER = re.compile(
    r"nos?|nr|num|vol|fig|pp?|pg|ch|ver|v|ref|ext|sz|ca|est|apt|rm|gen|jan|feb|mar|apr|ju[nl]",
    re.IGNORECASE,
)
_AFTER_NUMBER = re.compile(r"in|secs?|mos?|gal|pt|ct|mi|[cm]m|ml|[km]g|deg|p", re.IGNORECASE)
_SHORTENED = re.compile(
    r"""oz|fl|lbs?|ft|sq|yds?|qt|tsp|tbsp|mins?|hrs?|wks?|yrs?|pcs|pkg|qty|max|avg|misc|dept|appt
    |reg|orig|med|lg|sm|asst|mfg|mfr|govt|ave|blvd|aug|sept?|oct|nov|dec|(?:[a-z]\.)+[a-z]""",
    re.IGNORECASE | re.VERBOSE,
)


def word_spans(text: str, pretokenized: bool = False) -> list[Span]:
    """Where each word starts and ends. Only spaces and HTML tags lie outside the words."""
    if pretokenized:
        return [word.span() for word in _GIVEN_WORD.finditer(text)]
    plain, places = without_markup(text)
    return [(places[start], places[end]) for start, end in plain_word_spans(plain)]


def plain_word_spans(text: str) -> list[Span]:
    """The same, for a text that has no markup."""
    spans: list[Span] = []
    for offset, chunk in _chunks(text):
        if len(spans) > 1 and text[spans[-1][0]] == "." and _is_abbreviated(text, spans, chunk):
            spans[-2:] = [(spans[-2][0], spans[-1][1])]
        for start, end in _split(chunk):
            spans.append((offset + start, offset + end))
    return spans


def _is_abbreviated(text: str, spans: list[Span], following: str) -> bool:
    """Whether the last of `spans` is the full stop of an abbreviation, inside a sentence."""
    *before, word, stop = (text[start:end] for start, end in spans[-3:])
    if stop != "." or spans[-2][1] != spans[-1][0]:
        return False
    if _LEADS_ON.fullmatch(word):
        return True
    if _BEFORE_NUMBER.fullmatch(word) and following.lstrip("#")[:1].isdigit():
        return True
    is_unit = before and before[0][-1].isdigit() and _AFTER_NUMBER.fullmatch(word)
    return bool(is_unit or _SHORTENED.fullmatch(word)) and not following[0].isupper()


def _chunks(text: str) -> Iterator[tuple[int, str]]:
    for chunk in _CHUNK.finditer(text):
        if len(chunk[0]) <= MAX_CHUNK_CHARS or _ADDRESS.fullmatch(chunk[0]):
            yield chunk.start(), chunk[0]
        else:
            yield from ((piece.start(), piece[0]) for piece in _PIECE.finditer(text, *chunk.span()))


def _split(chunk: str) -> tuple[Span, ...]:
    return _split_short(chunk) if len(chunk) <= MAX_CHUNK_CHARS else ((0, len(chunk)),)


@lru_cache(maxsize=1 << 15)
def _split_short(chunk: str) -> tuple[Span, ...]:
    if chunk.isascii():
        return tuple(pairwise(sorted(_bounds(chunk))))
    starts = _bounds("".join(_ICON if unicodedata.category(c) == "So" else c for c in chunk))
    # An emoji stays whole across its joiners, variation selectors and skin tones.
    for glue in _EMOJI_GLUE.finditer(chunk):
        starts -= set(range(*glue.span()))
        if glue[0].endswith("\u200d"):
            starts.discard(glue.end())
        elif chunk[glue.end() :][:1].isalnum():
            starts.add(glue.end())
    return tuple(pairwise(sorted({0, *starts, len(chunk)})))


def _bounds(chunk: str) -> set[int]:
    start, end = 0, len(chunk)
    bounds = {start, end}
    while not _WHOLE.fullmatch(rest := chunk[start:end]):
        prefix = _PREFIX.match(rest) or _FUSED.match(rest)
        front = prefix.end() if prefix else 0
        suffix = None if _WHOLE.fullmatch(rest[front:]) else _SUFFIX.search(rest[front:])
        back = len(suffix[0]) if suffix else 0
        if back and _WHOLE.fullmatch(rest[:-back]):
            front = 0
        if not front and not back:
            marks = () if _ADDRESS.fullmatch(rest) else _INFIX.finditer(rest)
            return bounds | {start + at for mark in marks if mark.start() for at in mark.span()}
        start, end = start + front, end - back
        bounds |= {start, end}
    return bounds
