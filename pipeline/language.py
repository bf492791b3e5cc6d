"""Telling that a text is clearly not English. In doubt, it is English."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Any

_LEAST_ODDS = 50
"""How many times likelier than English another language must be."""
_FEWEST_WORDS = 4
"""In Latin letters, fewer may be a name or a dish, such as "pasta e fagioli"."""
_ENGLISH_SHARE = 1 / 8
_LONGEST = 2000

# Common in English and rare in other languages, which rules out "was", "is", "of", "to" and "a".
_ENGLISH_WORD = re.compile(
    "the|and|with|this|that|it|its|they|you|your|our|were|would|from|very|not|which|what|when"
)
_FOREIGN_WORDS = frozenset(
    """
    muy fue estaba estuvo pero malo mala nunca pésimo pésima très était mauvais mauvaise trop jamais
    sehr nicht schlecht schlechte schlechter nie wieder molto troppo pessimo pessima muito não ruim
    péssimo péssima niet slecht slechte inte dålig bardzo velmi foarte çok tidak sangat không
    """.split()  # noqa: SIM905
)
"""The reverse: common in short complaints, never English, and in no dish's name."""
_ADDRESS = re.compile(r"(?:https?://|www\.|[@#])[!-~]+")


def other_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, if that is clearly not English.

    >>> other_language("La sopa estaba fría."), other_language("The sopa de ajo was cold.")
    ('es', None)
    """
    words = _words(text)
    english = sum(bool(_ENGLISH_WORD.fullmatch(word.lower())) for word in words)
    nameless = words[:1] + [word for word in words[1:] if not word.istitle()]
    has_foreign_word = any(word.lower() in _FOREIGN_WORDS for word in nameless)
    if english >= _ENGLISH_SHARE * len(words) or not (has_foreign_word or _is_enough(nameless)):
        return None
    ranking = _identifier().rank(" ".join(nameless).lower())
    language, chance = ranking[0]
    odds = 1 if has_foreign_word else _LEAST_ODDS
    return language if chance > odds * dict(ranking)["en"] else None


def _words(text: str) -> list[str]:
    """Runs of letters and their marks, outside links and handles."""
    plain = _ADDRESS.sub(" ", unicodedata.normalize("NFKC", text[:_LONGEST]))
    runs = groupby(plain, lambda character: unicodedata.category(character)[0] in "LM")
    return [word for is_word, run in runs if is_word and (word := "".join(run))[0].isalpha()]


def _is_enough(words: list[str]) -> bool:
    letters = "".join(words)
    others = [letter for letter in letters if not unicodedata.name(letter, "").startswith("LATIN")]
    if 2 * len(others) > len(letters):
        return len(set(others)) > 1  # One letter, even if repeated, is a drawn face.
    return len(words) >= _FEWEST_WORDS


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Longer codes name dialects, English pidgins and "no language".
    codes = {code for code in identifier.labels if len(code) == 2}
    identifier.set_languages(codes - {"an", "gl"})  # Short Spanish texts would be given these.
    return identifier
