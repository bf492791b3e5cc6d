"""A sentence's words as the text that a sequence-to-sequence parser reads."""

import unicodedata
from collections.abc import Sequence

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "(", "-RCB-": ")"}
_PLAIN = str.maketrans(
    dict(zip("‘’`´“”–—{}", "''''\"\"--()", strict=True)) | dict.fromkeys("<\\^~", " ")
)


def to_ascii(text: str) -> str:
    """Strip accents, and drop what has no ASCII form."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def plain_text(words: Sequence[str]) -> str:
    """The words with single spaces between them, and brackets written as brackets."""
    return " ".join(" ".join(_BRACKETS.get(word, word) for word in words).split())


def t5_text(words: Sequence[str]) -> str:
    """`plain_text` less the characters that T5 has no token for, and with shouting lowered.

    >>> t5_text(["GREAT", "jalapeño", "😍", "at", "NYC"])
    'great jalapeno at NYC'
    """
    kept = to_ascii(plain_text(words).translate(_PLAIN)).split()
    return " ".join(word.lower() if word.isupper() and len(word) > 3 else word for word in kept)
