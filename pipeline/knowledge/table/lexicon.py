"""From WordNet's synsets to words: which words get a row, and what each of them means."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cmvfuse.errors import InputError
from cmvfuse.pipeline.knowledge.lemmas import FUNCTION_WORDS
from cmvfuse.pipeline.knowledge.table.wordnet import Senses, read_irregular_forms, read_senses

_SHARE_OF_A_FORM = 0.25
"""Roughly how many of a lemma's uses fall on one of its irregular forms."""
_PARTS_OF_ENDINGS = {"ed": "v", "ing": "v", "es": "nv", "er": "a", "est": "a"}
_TAKES_ES = ("s", "x", "z", "ch", "sh")


@dataclass(frozen=True)
class Lexicon:
    senses: Senses
    forms: dict[str, str]


def read_lexicon(folder: Path) -> Lexicon:
    """WordNet's single words, less function words and letters, and the forms that lead to them."""
    senses = {
        word: weights
        for word, weights in sorted(read_senses(folder).items())
        if word not in FUNCTION_WORDS and (len(word) > 1 or word.isdigit())
    }
    irregular = [entry for entry in read_irregular_forms(folder) if entry[1] in senses]
    # A form of several lemmas, such as `leaves`, goes to the commonest: the last one written wins.
    irregular.sort(key=lambda entry: _uses(senses, entry[1], entry[2]))
    forms = {form: lemma for form, lemma, _ in irregular}
    forms = {"n't": "not", "nt": "not", **dict(_misleading_forms(senses, forms)), **forms}
    for form, lemma, part in irregular:
        # `ate` is a goddess, and `sat` a Saturday, but far less often than they are verbs.
        if form in senses and form != lemma:
            for synset, weight in senses[lemma].items():
                if synset[0] == part:
                    senses[form].setdefault(synset, _SHARE_OF_A_FORM * weight)
    return Lexicon(senses, forms)


def word_vectors(senses: Senses, synsets: dict[str, int], vectors: np.ndarray) -> np.ndarray:
    """Each word's vector: the directions of its synsets, weighted by the root of their use."""
    try:
        rows = [synsets[synset] for weights in senses.values() for synset in weights]
    except KeyError as error:
        raise InputError(
            f"WordNet's index names the synset {error}, which its data files lack",
            "name a folder whose index and data files are of one release.",
        ) from None
    uses = np.array([weight for weights in senses.values() for weight in weights.values()], "f4")
    starts = np.cumsum([0, *map(len, senses.values())])[:-1]
    weighted = vectors[rows]
    weighted *= (np.sqrt(uses) / np.linalg.norm(weighted, axis=1))[:, None]
    return np.add.reduceat(weighted, starts)


def _misleading_forms(senses: Senses, irregular: Container[str]) -> Iterable[tuple[str, str]]:
    """Regular forms that a lookup would give a wrong final e: `waited` is not from `Waite`."""
    for stem in senses:
        if stem + "e" in senses:
            for ending, parts in _PARTS_OF_ENDINGS.items():
                # `wined` is not from `win`, which doubles its last letter.
                fits = (
                    stem.endswith(_TAKES_ES)
                    if ending == "es"
                    else f"{stem}{stem[-1]}ing" not in irregular
                )
                if fits and _uses(senses, stem, parts) > _uses(senses, stem + "e", parts):
                    yield stem + ending, stem


def _uses(senses: Senses, word: str, parts: str) -> float:
    return sum(weight for synset, weight in senses[word].items() if synset[0] in parts)
