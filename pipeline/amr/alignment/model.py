"""The aligner's probabilities, and the counts that they are estimated from."""

import gzip
import json
import math
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from cmvfuse.errors import ModelError, check_format_version
from cmvfuse.pipeline.amr.alignment.conventions import ROLE_CUES
from cmvfuse.pipeline.amr.alignment.english import is_content
from cmvfuse.pipeline.amr.alignment.spelling import Spelling
from cmvfuse.system.files import replacing

FORMAT_VERSION = 1
FILE_NAME = "aligner.json.gz"
NOTHING = ""
"""What a span without a concept, or without a role, is counted under."""

FARTHEST = 20
"""Longer distances, in spans, are counted as this."""

_PRIOR_WEIGHT = 3
_DISTANCE_PRIOR_WEIGHT = 40

Table = dict[str, dict[str, int]]


def _table() -> Table:
    return defaultdict(Counter)


@dataclass
class Counts:
    concepts: Table = field(default_factory=_table)
    """For a span's text, how often it stood for each fragment."""
    roles: Table = field(default_factory=_table)
    """For the text of a span without a concept, how often it marked each role."""
    distances: Table = field(default_factory=_table)
    """For a role, how often the child lay each number of spans after the parent."""


class AlignerModel:
    """Counts smoothed towards priors. Without counts it is the model that EM starts from."""

    def __init__(self, counts: Counts, related: dict[str, list[str]]) -> None:
        self.counts, self.related = counts, related
        self.spelling = Spelling(related)
        self._seen = {text: sum(row.values()) for text, row in counts.concepts.items()}
        self._any_role = _distance_scores({})
        self._distances = {role: _distance_scores(row) for role, row in counts.distances.items()}

    def concepts_of(self, text: str) -> dict[str, float]:
        """P(fragment | span), for the fragments that training saw with it."""
        total = self._seen.get(text, 0) + _PRIOR_WEIGHT
        return {label: n / total for label, n in self.counts.concepts.get(text, {}).items()}

    def idleness(self, text: str) -> float:
        """P(no fragment | span)."""
        prior = 0.1 if any(map(is_content, text.split())) else 0.9
        idle = self.counts.concepts.get(text, {}).get(NOTHING, 0)
        return (idle + _PRIOR_WEIGHT * prior) / (self._seen.get(text, 0) + _PRIOR_WEIGHT)

    def role_probability(self, role: str, text: str) -> float:
        """P(role | a span without a concept), mixed with AMR's conventions."""
        usual = text in ROLE_CUES.get(role, ()) or role.endswith("-" + text.replace(" ", "-"))
        row = self.counts.roles.get(text, {})
        learned = row.get(role, 0) / (sum(row.values()) + _PRIOR_WEIGHT)
        return 0.7 * learned + (0.3 if usual else 0.01)

    def distance_score(self, role: str, distance: int) -> float:
        """The log odds, against chance, that a role's child lies this far after its parent."""
        scores = self._distances.get(role, self._any_role)
        if abs(distance) < FARTHEST:
            return scores[distance + FARTHEST]
        edge = scores[1] if distance < 0 else scores[-2]
        return edge - 2 * math.log(abs(distance) / (FARTHEST - 1))

    def save(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, "related": self.related, **vars(self.counts)}
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        with replacing(folder / FILE_NAME) as partial:
            partial.write_bytes(gzip.compress(text.encode(), mtime=0))

    @classmethod
    def load(cls, folder: Path) -> AlignerModel:
        path = folder / FILE_NAME
        try:
            content = json.loads(gzip.decompress(path.read_bytes()))
            check_format_version(content["format_version"], FORMAT_VERSION, path)
            counts = Counts(content["concepts"], content["roles"], content["distances"])
            return cls(counts, content["related"])
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"{path} is not an aligner: {error}",
                "rebuild it with `python -m cmvfuse.pipeline.rebuild.aligner train`.",
            ) from error


def _distance_scores(counts: dict[str, int]) -> list[float]:
    distances = range(-FARTHEST, FARTHEST + 1)
    prior = [max(abs(distance), 1) ** -1.5 for distance in distances]
    scale = _DISTANCE_PRIOR_WEIGHT / sum(prior)
    total = sum(counts.values()) + _DISTANCE_PRIOR_WEIGHT
    return [
        math.log(FARTHEST * (counts.get(str(distance), 0) + scale * weight) / total)
        for distance, weight in zip(distances, prior, strict=True)
    ]
