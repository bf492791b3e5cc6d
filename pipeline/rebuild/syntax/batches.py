"""Training batches. Each sentence is turned into arrays once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from cmvfuse.formats.records import Row
from cmvfuse.formats.roles import ROLES, UNKNOWN, role_id
from cmvfuse.nn.hardware import send
from cmvfuse.pipeline.biaffine.binary_trees import CHAIN, Span, binarise
from cmvfuse.pipeline.biaffine.pieces import WordSplitter
from cmvfuse.pipeline.rebuild.syntax.corpus import Corpus

NO_LABEL = -100
TAGS = "tags"

_MAX_WORDS = 100
_MIN_LABEL_COUNT = 12


@dataclass(frozen=True)
class ParserBatch:
    pieces: list[np.ndarray]
    lengths: Tensor
    annotated: dict[str, list[int]]
    """By task, the sentences that have its annotation."""
    gold: dict[str, Tensor]
    """By task, (4, pairs): a place in `annotated`, left, right and label."""

    @property
    def unannotated(self) -> list[int]:
        """The sentences that teach no task."""
        return sorted(set(range(len(self.pieces))).difference(*self.annotated.values()))


def gold_pairs(row: Row) -> dict[str, list[Span]]:
    """What a sentence teaches each task, as (left, right, label). An unknown label is empty."""
    length = len(row["words"])
    pairs: dict[str, list[Span]] = {}
    if "heads" in row:
        arcs = enumerate(zip(row["heads"], row.get("relations", [""] * length), strict=True), 1)
        pairs["dependency"] = [(at, head, label) for at, (head, label) in arcs if head is not None]
    if "constituents" in row:
        pairs["constituency"] = binarise(row["constituents"], length)
    if "amr_edges" in row:
        edges: dict[frozenset[int], Span] = {}
        for edge in row["amr_edges"]:  # Two words keep the first of their edges.
            source, target, role = edge["source"] + 1, edge["target"] + 1, role_id(edge["role"])
            label = "" if role == UNKNOWN else ROLES[role]
            edges.setdefault(frozenset((source, target)), (source, target, label))
        pairs["amr_direct"] = list(edges.values())
    if "tags" in row:
        pairs[TAGS] = [(at, at, tag) for at, tag in enumerate(row["tags"], start=1)]
    return pairs


class Examples:
    def __init__(self, corpus: Corpus, sources: Iterable[str], splitter: WordSplitter) -> None:
        rows = [
            (row, source)
            for source in sources
            for row in corpus[source]
            if len(row["words"]) <= _MAX_WORDS
        ]
        self.sources = [source for _, source in rows]
        self.lengths = np.array([len(row["words"]) for row, _ in rows])
        self.pieces = [splitter.split(row["words"]) for row, _ in rows]
        self.sizes = np.array([len(pieces) for pieces in self.pieces])
        pairs = [gold_pairs(row) for row, _ in rows]
        self.labels: dict[str, list[str]] = {}
        self.gold: dict[str, dict[int, np.ndarray]] = {}
        for task in sorted({task for sentence in pairs for task in sentence}):
            spans = {at: sentence[task] for at, sentence in enumerate(pairs) if task in sentence}
            self.labels[task], ids = _label_ids(Counter(s[2] for v in spans.values() for s in v))
            self.gold[task] = {
                at: np.array([(i, j, ids[label]) for i, j, label in found], np.int64).reshape(-1, 3)
                for at, found in spans.items()
            }

    def groups(self, shares: dict[str, float], pieces: int, seed: int) -> Iterator[list[int]]:
        """Endless groups of about `pieces` word pieces, from sentences of similar length."""
        random = np.random.default_rng(seed)
        rates = np.array([shares[source] for source in self.sources])
        while True:
            repeats = (rates + random.random(len(rates))).astype(int)
            drawn = np.repeat(np.arange(len(repeats)), repeats)
            drawn = drawn[np.argsort(self.sizes[drawn] + 3 * random.random(len(drawn)))]
            cuts = np.flatnonzero(np.diff(np.cumsum(self.sizes[drawn]) // pieces)) + 1
            groups = np.split(drawn, cuts)
            for index in random.permutation(len(groups)):
                yield sorted(groups[index].tolist(), key=self.sizes.__getitem__)

    def batch(self, numbers: list[int], device: torch.device) -> ParserBatch:
        annotated, gold = {}, {}
        for task, known in self.gold.items():
            if found := [known[at] for at in numbers if at in known]:
                annotated[task] = [row for row, at in enumerate(numbers) if at in known]
                owners = np.repeat(np.arange(len(found)), [len(pairs) for pairs in found])
                gold[task] = send(np.vstack([owners, np.concatenate(found).T]), device)
        pieces = [self.pieces[at] for at in numbers]
        return ParserBatch(pieces, torch.from_numpy(self.lengths[numbers]), annotated, gold)


def _label_ids(counts: Counter[str]) -> tuple[list[str], dict[str, int]]:
    """The common labels, and an id for each label. A rare chain is taught as its lowest phrase."""
    least = min(_MIN_LABEL_COUNT, max(1, counts.total() // 1000))
    common = sorted(label for label, count in counts.items() if label and count >= least)
    ids = {label: number for number, label in enumerate(common)}
    return common, {
        label: ids.get(label, ids.get(label.split(CHAIN)[-1], NO_LABEL)) for label in counts
    }
