"""The model's side of each view: from its columns of the shards to its matrices (Eq 1 to 3).

A word index counts from the split's first word, and `offsets` holds where each sentence begins.
"""

from typing import Protocol

import numpy as np
import pyarrow as pa

from cmvfuse.formats import roles
from cmvfuse.model.data.arrays import list_lengths, list_values, offsets_of, per_word, ranges


class Graph(Protocol):
    def __init__(self, table: pa.Table, offsets: np.ndarray, layers: int) -> None: ...

    def matrices(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        """For windows from `starts`: (batch, words, words), or (batch, layers, words, words)."""

    def move_words(self, places: np.ndarray) -> None:
        """Give word i's links to word `places[i]`."""


class EdgeGraph:
    """Symmetric, with self-loops, from the two lists of word indices that `columns` names."""

    columns: tuple[str, ...]

    def __init__(self, table: pa.Table, offsets: np.ndarray, layers: int) -> None:
        sources, targets, *labels = (list_values(table[name]) for name in self.columns)
        firsts = np.repeat(offsets[:-1], list_lengths(table[self.columns[0]]))
        self._set_edges(np.stack([firsts + sources, firsts + targets, *labels]))

    def _set_edges(self, edges: np.ndarray) -> None:
        self.edges = edges.take(np.argsort(edges[0], kind="stable"), axis=1)

    def move_words(self, places: np.ndarray) -> None:
        self._set_edges(np.vstack([places[self.edges[:2]], self.edges[2:]]))

    def matrices(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        linked = self.directed(starts, word_mask) != roles.NONE
        return linked | linked.transpose(0, 2, 1)

    def directed(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        """Each edge's label, or the unknown role if there are none, with `self` on the diagonal."""
        ends = starts + word_mask.sum(axis=1)
        # Bounds of the edges' own type, or NumPy converts every edge to search them.
        bounds = np.stack([starts, ends]).astype(self.edges.dtype)
        firsts, lasts = np.searchsorted(self.edges[0], bounds)
        rows = np.repeat(np.arange(len(starts)), lasts - firsts)
        edges = self.edges[:, ranges(firsts, lasts - firsts)]
        inside = (edges[1] >= starts[rows]) & (edges[1] < ends[rows])
        rows, (sources, targets, *labels) = rows[inside], edges[:, inside]
        matrices = word_mask[:, None, :] * np.eye(word_mask.shape[1], dtype=np.uint8) * roles.SELF
        cells = rows, sources - starts[rows], targets - starts[rows]
        matrices[cells] = labels[0] if labels else roles.UNKNOWN
        return matrices


class AmrGraph(EdgeGraph):
    """Eq 1: directed, and holding role ids."""

    columns = ("amr_sources", "amr_targets", "amr_roles")
    matrices = EdgeGraph.directed


class DependencyGraph(EdgeGraph):
    """Eq 2: each word is linked to its head."""

    def __init__(self, table: pa.Table, offsets: np.ndarray, layers: int) -> None:
        lengths = np.diff(offsets)
        heads = per_word(table["heads"], lengths, missing=0)
        words = np.arange(len(heads), dtype=np.int32)
        self._set_edges(
            np.stack([words, np.repeat(offsets[:-1], lengths) + heads - 1])[:, heads > 0]
        )


class ConstituencyGraph:
    """Eq 3: a matrix for each layer, at depths spread evenly up each tree to its top."""

    def __init__(self, table: pa.Table, offsets: np.ndarray, layers: int) -> None:
        lengths, column = np.diff(offsets), table["constituent_ids"]
        stored, sizes = list_values(column), list_lengths(column)
        heights = sizes // lengths
        parsed = heights > 0
        in_parsed = np.repeat(parsed, lengths)
        sentence_starts = np.repeat(offsets[:-1], lengths)[in_parsed]
        self.constituents = np.tile(np.arange(offsets[-1], dtype=np.int32), (layers, 1))
        """(layers, words): the first word of each word's constituent, or else the word itself."""
        for layer in range(layers):
            depth = -(-(layer + 1) * heights // layers)
            firsts = offsets_of(sizes)[:-1] + (depth - 1) * lengths
            ids = stored[ranges(firsts[parsed], lengths[parsed])]
            self.constituents[layer, in_parsed] = sentence_starts + ids

    def move_words(self, places: np.ndarray) -> None:
        self.constituents = self.constituents[:, np.argsort(places)]

    def matrices(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        words = np.where(word_mask, starts[:, None] + np.arange(word_mask.shape[1]), 0)
        ids = self.constituents[:, words].transpose(1, 0, 2)
        pairs = word_mask[:, :, None] & word_mask[:, None, :]
        return (ids[..., :, None] == ids[..., None, :]) & pairs[:, None]
