"""Topics: sets of phrases that stand for one subject. A theme gathers one or more of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
import yaml

from cmvfuse.themes.embedding import embed
from cmvfuse.themes.lists import OTHER

OVERALL = "overall"

_SAME_PHRASE = 0.85
"""The cosine between two forms of a word."""


@dataclass(frozen=True, eq=False)
class Topic:
    """`topics.yaml` explains the fields."""

    key: str
    vectors: np.ndarray
    """One for each phrase."""
    names: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    wholes: tuple[str, ...] = ()
    judges: Literal["whole", "anything"] | None = None
    theme: str = OTHER
    is_listed: bool = False
    """It is what its theme is named after, and not merely within it."""

    def has(self, vectors: np.ndarray) -> np.ndarray:
        return _among(vectors, self.vectors)

    def without_phrases(self, vectors: np.ndarray) -> Self:
        """Less the phrases that another topic has taken, unless that leaves none."""
        kept = ~_among(self.vectors, vectors)
        return replace(self, vectors=self.vectors[kept]) if kept.any() else self


@cache
def common_topics() -> tuple[Topic, ...]:
    """Those that many trades share, with "overall" first."""
    entries = yaml.safe_load(Path(__file__).with_name("topics.yaml").read_text(encoding="utf-8"))
    phrases = [_listed(entry, "things", "wholes", "verdicts") for entry in entries.values()]
    vectors = embed([phrase for own in phrases for phrase in own])
    parts = np.split(vectors, np.cumsum([len(own) for own in phrases])[:-1])
    return tuple(
        Topic(
            key,
            part,
            (key, *_listed(entry, "names")),
            _listed(entry, "within"),
            _listed(entry, "wholes"),
            entry.get("judges"),
        )
        for (key, entry), part in zip(entries.items(), parts, strict=True)
    )


class Likeness:
    """How like each topic a phrase is: like its nearest phrase, and like all of them together."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self._phrases = np.concatenate([topic.vectors for topic in topics])
        self._firsts = np.cumsum([0, *(len(topic.vectors) for topic in topics[:-1])])
        centres = np.add.reduceat(self._phrases, self._firsts)
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """(phrases, width) to (phrases, topics)."""
        return 0.6 * self.nearest(vectors) + 0.4 * vectors @ self._centres.T

    def nearest(self, vectors: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(vectors @ self._phrases.T, self._firsts, axis=1)


def _among(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (vectors @ others.T).max(axis=1, initial=0) >= _SAME_PHRASE


def _listed(entry: dict[str, str], *fields: str) -> tuple[str, ...]:
    return tuple(
        words.lower() for field in fields if field in entry for words in entry[field].split(", ")
    )
