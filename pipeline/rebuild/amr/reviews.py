"""Review sentences with graphs, and variants of them with other words in the same structure."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cmvfuse.pipeline.rebuild.amr.spans import Edge

_SWAPPED_TAGS = ("NN", "NNS", "NNP", "JJ", "VB", "VBD", "VBN", "VBG", "VBZ")
_KEPT_WORDS = frozenset(
    """
    be is are was were been being am have has had having do does did done i thing things people
    other many much few same such own able due lot bit
    """.split()  # noqa: SIM905
)
_PENN_TAGS = {"NOUN": "NN", "PROPN": "NNP", "VERB": "VBP", "AUX": "VBP", "ADJ": "JJ", "ADV": "RB"}
_PENN_TAGS |= {"NUM": "CD", "DET": "DT", "ADP": "IN", "SCONJ": "IN"}
_SWAP_RATES = {"N": 0.4, "J": 0.35, "V": 0.12}


@dataclass(frozen=True)
class Review:
    """A sentence with its edges as published: in order, with loops and inverse roles."""

    words: list[str]
    tags: list[str]
    edges: list[Edge]
    name_type: str
    """What an unknown name is likeliest to be in this domain."""


def read_reviews(path: Path, name_type: str) -> Iterator[Review]:
    for record in json.loads(gzip.decompress(path.read_bytes())):
        if record["amr_tokens"] == record["token"]:
            edges = [(source, role, target) for source, role, target in record["amr_edges"]]
            tags = list(map(_penn_tag, record["token"], record["pos"], strict=True))
            yield Review(record["token"], tags, edges, name_type)


def _penn_tag(word: str, tag: str) -> str:
    """MAMS comes with universal tags, which do not tell inflections apart."""
    if tag == "NOUN" and word.endswith("s"):
        return "NNS"
    if tag in ("ADJ", "ADV") and word.endswith(("er", "est")):
        return "JJR" if word.endswith("er") else "JJS"
    return _PENN_TAGS.get(tag, tag)


def _slots(review: Review) -> Iterator[tuple[int, tuple]]:
    """Each content word, with what another must share to take its place: its tag and its roles."""
    roles: dict[int, set[tuple[str, str]]] = defaultdict(set)
    for source, role, target in review.edges:
        if source == target:
            roles[source].add(("inner", role))
        elif role.startswith(":ARG") and role.endswith("-of"):
            roles[target].add(("argument", role[:5]))
        elif role.startswith((":ARG", ":op")):
            roles[source].add(("argument", role))
        roles.setdefault(target, set())
    for index, own in roles.items():
        word, tag = review.words[index], review.tags[index]
        if tag in _SWAPPED_TAGS and word.lower() not in _KEPT_WORDS and word.isalpha():
            yield index, (tag, *sorted(own))


class WordSwapper:
    """Teaches the parser to copy unseen words, and not to learn sentences by heart."""

    def __init__(self, reviews: Iterable[Review], seed: int) -> None:
        self._random = random.Random(seed)
        words: dict[tuple, set[str]] = defaultdict(set)
        for review in reviews:
            for index, slot in _slots(review):
                word = review.words[index]
                words[slot].add(word if slot[0] == "NNP" else word.lower())
        self._words = {slot: sorted(found) for slot, found in words.items()}

    def variant(self, review: Review) -> Review:
        words = list(review.words)
        for index, slot in _slots(review):
            if self._random.random() < _SWAP_RATES[slot[0][0]]:
                word = self._random.choice(self._words[slot])
                words[index] = word[0].upper() + word[1:] if words[index].istitle() else word
        return replace(review, words=words)
