"""Emoji as words. BERT's vocabulary has none, and RoBERTa has seen few."""

import re
import unicodedata

_EMOJI = re.compile("[\u2600-\u2604\u2607-\u27bf\u2b50\U0001f300-\U0001faff]")
"""Less ★ and ☆, which stand in rows that are read by their length."""
_MODIFIERS = re.compile("[\ufe0f\u200d\U0001f3fb-\U0001f3ff]")
"""The marks of presentation, joining and skin tone."""


def with_emoji_named(word: str) -> str:
    """Each emoji becomes its Unicode name, as in " thumbs up sign"."""
    if not _EMOJI.search(word):
        return word
    plain = _MODIFIERS.sub("", word).strip()
    return _EMOJI.sub(lambda found: " " + unicodedata.name(found[0], "emoji").lower(), plain)
