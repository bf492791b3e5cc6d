"""How much a word looks like a concept, before anything is learned about the pair."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from cmvfuse.pipeline.amr.alignment.english import FUNCTION_WORDS, MONTH_OF, NUMBERS

_ENDINGS = {
    "s": ("",), "es": ("",), "ies": ("y",), "ied": ("y",), "ier": ("y",), "iest": ("y",),
    "ed": ("", "e"), "ing": ("", "e"), "ying": ("ie",), "er": ("", "e"), "est": ("", "e"),
    "ly": ("", "le", "l"), "ily": ("y",), "men": ("man",), "ness": ("",), "iness": ("y",),
}  # fmt: skip
_NEGATIVE_PREFIX = re.compile(r"^(?:un|non-?|dis|i[nmlr])(?=...)")
_NEGATIVE_SUFFIX = re.compile(r"(?<=...)-?(?:less(?:ly|ness)?|free)$")
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")  # sooo goood
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_LONGEST_COMPARED = 40
_CACHED = 2**15


@lru_cache(_CACHED)
def base_forms(word: str) -> frozenset[str]:
    """The word, and what it could be a regular inflection of."""
    forms = {word}
    if word not in FUNCTION_WORDS:
        for ending, replacements in _ENDINGS.items():
            root = word.removesuffix(ending)
            if root != word and (len(root) > 1 or ending == "ying"):
                forms.update(root + replacement for replacement in replacements)
                if len(root) > 2 and root[-1] == root[-2]:
                    forms.add(root[:-1])
    return frozenset(form for form in forms if len(form) > 2 or form in (word, "go", "do", "be"))


def without_negation(word: str) -> str:
    """`happy` for `unhappy`, `taste` for `tasteless`; other words as they are."""
    shorter = _NEGATIVE_SUFFIX.sub("", word)
    return shorter if shorter != word else _NEGATIVE_PREFIX.sub("", word)


def initials(words: Sequence[str]) -> str:
    """`usa` for `united states of america`."""
    return "".join(word[:1] for word in words if word not in FUNCTION_WORDS)


def number_in(words: Sequence[str]) -> float | None:
    """The value of `1,200`, `twenty-five`, `2nd` or `two hundred and six`."""
    total, group, found = 0.0, 0.0, False
    for word in words:
        if digits := _DIGITS.search(word.replace(",", "")[:_LONGEST_COMPARED]):
            group, found = group + float(digits[0]), True
            continue
        for value in (NUMBERS[part] for part in word.split("-") if part in NUMBERS):
            found = True
            if value >= 1000:
                total, group = total + (group or 1) * value, 0
            else:
                group = (group or 1) * value if value == 100 else group + value
    return total + group if found else None


class Spelling:
    """Compares words with concepts' stems. `related` holds irregular forms and derivations."""

    def __init__(self, related: Mapping[str, Sequence[str]]) -> None:
        self._related = related
        self.forms = lru_cache(_CACHED)(self._forms)
        self.likeness = lru_cache(8 * _CACHED)(self._likeness)

    def _forms(self, word: str) -> dict[str, float]:
        """What the word could stand for, each with its likeness."""
        forms = dict.fromkeys(base_forms(word), 0.95)
        for base in base_forms(word):
            for relative in self._related.get(base, ()):
                forms.setdefault(relative, 0.8)
        for shortened in (_DRAWN_OUT.sub(letters, word) for letters in (r"\1\1", r"\1")):
            forms.setdefault(shortened, 0.8)
        parts = [part for part in re.split(r"[-/.'’_#@]", word) if part not in ("", word)]
        if (positive := without_negation(word)) != word:
            parts.append(positive)
        for part in parts if len(word) <= _LONGEST_COMPARED else ():
            for form, likeness in self.forms(part).items():
                forms.setdefault(form, 0.6 * likeness)
        if (number := number_in([word])) is not None:
            forms.setdefault(f"{number:.15g}", 0.95)
        if word in MONTH_OF:
            forms.setdefault(str(MONTH_OF[word]), 0.3)
        return forms | {word: 1.0}

    def _likeness(self, stem: str, word: str) -> float:
        """From 0 for nothing in common to 1 for the same letters."""
        if known := self.forms(word).get(stem):
            return known
        shorter, longer = sorted((len(stem), len(word)))
        if shorter < 3 or longer > _LONGEST_COMPARED or word in FUNCTION_WORDS:
            return 0.0
        if stem[0] == word[0]:
            shared = next((at for at in range(shorter) if stem[at] != word[at]), shorter)
            if shared >= 4 and shared >= shorter - 3:  # decide, decision
                return 0.3 + 0.5 * shared / longer
            if shared == 3 and shorter <= 4:  # use, usage
                return 0.3 if shared == shorter else 0.1
            if longer - shorter <= 3 and (ratio := SequenceMatcher(None, stem, word).ratio()) > 0.7:
                return 0.5 * ratio**2  # colour, color; misspellings
        if (positive := without_negation(word)) != word and (like := self.likeness(stem, positive)):
            return 0.6 * like  # repair, irreparable
        return 0.25 if shorter >= 4 and (stem in word or word in stem) else 0.0
