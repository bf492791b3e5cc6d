"""The relatives of words that their spelling does not give away, from WordNet."""

from collections.abc import Iterator
from pathlib import Path

from cmvfuse.pipeline.amr.alignment.spelling import Spelling
from cmvfuse.pipeline.knowledge.table.wordnet import read_irregular_forms, read_synsets

_DERIVED, _PERTAINS_TO = "+", "\\"
_PLAIN_ENOUGH = 0.6


def related_words(wordnet: Path) -> dict[str, list[str]]:
    """`ate` to `eat`, `death` to `die`, `french` to `france`."""
    spelling = Spelling({})
    irregular = ((form, lemma) for form, lemma, _ in read_irregular_forms(wordnet))
    related: dict[str, list[str]] = {}
    for word, relative in sorted({*irregular, *_derivations(wordnet)}):
        if (word + relative).isalpha() and spelling.likeness(relative, word) < _PLAIN_ENOUGH:
            related.setdefault(word, []).append(relative)
    return related


def _derivations(wordnet: Path) -> Iterator[tuple[str, str]]:
    """The pointers that join two words, rather than two synsets."""
    synsets = list(read_synsets(wordnet))
    words = {s.name: [lemma.partition("(")[0].lower() for lemma in s.lemmas] for s in synsets}
    for synset in synsets:
        for symbol, target, ends in synset.pointers:
            if symbol in (_DERIVED, _PERTAINS_TO) and ends != "0000":
                yield (
                    words[synset.name][int(ends[:2], 16) - 1],
                    words[target][int(ends[2:], 16) - 1],
                )
