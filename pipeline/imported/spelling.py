"""Comparing two divisions of one text into words."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence

from cmvfuse.pipeline.imported.corpora.brackets import unescape

_SAME_MARKS = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’`´", "'"), **dict.fromkeys("‐‑–—", "-")}
)


@functools.lru_cache(2**16)
def spell(word: str) -> str:
    """A word without what tokenisers and treebanks change: escapes, case, spaces, quote styles.

    >>> spell("-LRB-"), spell("``"), spell("Isn’t")
    ('(', '"', "isn't")
    """
    plain = unicodedata.normalize("NFKD", unescape(word.upper()).translate(_SAME_MARKS)).casefold()
    return "".join(plain.replace("''", '"').split())


def letters_of(text: str) -> str:
    """The letters and digits alone."""
    return "".join(filter(str.isalnum, text))


def overlaps(words: Sequence[str], tokens: Sequence[str], skipped: int = 0) -> list[list[int]]:
    """For each of our words, the tokens that share a character with it. Both are spelled.

    Our letters are the tokens' letters after the first `skipped`. Marks, which editions of a text
    differ in, are paired in order between the same two letters. A word may be left with no token.
    """
    ours, theirs = _pieces(words), _pieces(tokens)[2 * skipped :]
    # Marks that open a sentence stand next to its first letter.
    lead = min(len(ours[0]), len(theirs[0]))
    ours[0], theirs[0] = ours[0][len(ours[0]) - lead :], theirs[0][len(theirs[0]) - lead :]
    found: list[list[int]] = [[] for _ in words]
    pairs = itertools.chain.from_iterable(map(zip, ours, theirs, strict=False))
    for word, token in dict.fromkeys(pairs):
        found[word].append(token)
    return found


def _pieces(words: Sequence[str]) -> list[list[int]]:
    """The word of each character, grouped: marks, one letter, marks, one letter, ..., marks."""
    pieces: list[list[int]] = [[]]
    for index, word in enumerate(words):
        for character in word:
            if character.isalnum():
                pieces += [index], []
            else:
                pieces[-1].append(index)
    return pieces
