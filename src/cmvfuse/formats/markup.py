"""HTML that exports leave in reviews: entities stand for their character, and tags for a gap."""

import html
import re
from collections.abc import Sequence

_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_BREAKING = "br|p|div|li|ul|ol|hr|h[1-6]|tr|table|blockquote"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|td|th|sup|sub|small|strike|del|code|input|video"
# Only known names, and attributes with values, since "<sarcasm>" and "a <b or c> d" are text.
_ATTRIBUTE = r"""\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_TAG = re.compile(rf"</?(?:({_BREAKING})|{_INLINE})(?:{_ATTRIBUTE})*+\s*/?>", re.IGNORECASE)


def read_entities(text: str) -> str:
    """Each entity as its character, even if it was escaped twice.

    >>> read_entities("n&#39;t &amp;quot;R&D;")
    'n\\'t "R&D;'
    """
    return _ENTITY.sub(_character, text) if "&" in text else text


def without_markup(text: str) -> tuple[str, Sequence[int]]:
    """The text as a browser shows it, and where each character, and the end, lie in `text`."""
    plain = read_entities(text)
    places: Sequence[int] = range(len(text) + 1)
    if plain != text:
        kept: list[int] = []
        reached = 0
        for entity in _ENTITY.finditer(text):
            kept += range(reached, entity.start() + len(_character(entity)))
            reached = entity.end()
        places = [*kept, *places[reached:]]
    return _TAG.sub(_gap, plain), places


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(f"&{entity[1]};")
    return character if len(character) == 1 else entity[0]


def _gap(tag: re.Match[str]) -> str:
    return ("\n" if tag[1] else " ").ljust(len(tag[0]))
