"""The model's side of each view: from its columns of the shards to its matrices (Eq 1 to 3).

A word index counts from the split's first word, and `offsets` holds where each sentence begins.
"""

from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.formats import roles
from cmvfuse.formats.syntax_labels import PHRASES, RELATIONS, label_id
from cmvfuse.model.data.arrays import list_lengths, list_values, offsets_of, per_word, ranges
from cmvfuse.model.data.paths import Types, edge_types, phrase_types
from cmvfuse.settings.training import NetworkSettings


class Graph(Protocol):
    def __init__(self, table: pa.Table, offsets: np.ndarray, settings: NetworkSettings) -> None: ...

    def matrices(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        """For windows from `starts`: (batch, words, words), or (batch, layers, words, words)."""

    def types(self, starts: np.ndarray, word_mask: np.ndarray) -> Types:
        """The same windows' labels and paths."""

    def move_words(self, places: np.ndarray) -> None:
        """Give word i's links to word `places[i]`."""


class EdgeGraph:
    """Symmetric, with self-loops, from the two lists of word indices that `columns` names."""

    columns: tuple[str, ...]

    def __init__(self, table: pa.Table, offsets: np.ndarray, settings: NetworkSettings) -> None:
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

    def types(self, starts: np.ndarray, word_mask: np.ndarray) -> Types:
        return edge_types(self.directed(starts, word_mask))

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

    def __init__(self, table: pa.Table, offsets: np.ndarray, settings: NetworkSettings) -> None:
        lengths = np.diff(offsets)
        heads = per_word(table["heads"], lengths, missing=0)
        relations = np.full_like(heads, roles.UNKNOWN)
        if "relations" in table.column_names:  # Shards before format 3 have no labels.
            named = np.repeat(list_lengths(table["relations"]) > 0, lengths)
            relations[named] = _label_ids(pc.list_flatten(table["relations"]), RELATIONS)
        words = np.arange(len(heads), dtype=np.int32)
        edges = np.stack([np.repeat(offsets[:-1], lengths) + heads - 1, words, relations])
        self._set_edges(edges[:, heads > 0])


class ConstituencyGraph:
    """Eq 3: a matrix for each layer, at depths spread evenly over those below each tree's root."""

    def __init__(self, table: pa.Table, offsets: np.ndarray, settings: NetworkSettings) -> None:
        self._read_depths(table["constituent_ids"], offsets, settings)
        self._joins, self._lowest = np.zeros((2, offsets[-1]), np.int32)
        self._labels = np.zeros(1, np.int16)
        if "constituents" in table.column_names:
            self._read_phrases(table["constituents"], offsets)

    def _read_depths(
        self, column: pa.ChunkedArray, offsets: np.ndarray, settings: NetworkSettings
    ) -> None:
        lengths, layers = np.diff(offsets), settings.layers.constituency
        stored, sizes = list_values(column), list_lengths(column)
        heights = sizes // lengths
        if not settings.root_layer:  # Where the last word is with the first, all words are linked.
            owners = np.repeat(np.arange(len(heights)), heights)
            divided = stored[np.cumsum(lengths[owners]) - 1] > 0
            heights = np.bincount(owners[divided], minlength=len(heights))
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

    def _read_phrases(self, column: pa.ChunkedArray, offsets: np.ndarray) -> None:
        phrases = pc.list_flatten(column)
        starts, ends = (pc.struct_field(phrases, name).to_numpy() for name in ("start", "end"))
        firsts = np.repeat(offsets[:-1], list_lengths(column)) + starts
        numbers = np.arange(1, len(phrases) + 1, dtype=np.int32)
        for smallest, sizes in ((self._lowest, ends - starts), (self._joins, ends - starts - 1)):
            np.maximum.at(smallest, ranges(firsts, sizes), np.repeat(numbers, sizes))
        self._labels = np.append(
            self._labels, _label_ids(pc.struct_field(phrases, "label"), PHRASES)
        )

    def move_words(self, places: np.ndarray) -> None:
        order = np.argsort(places)
        self.constituents, self._lowest = self.constituents[:, order], self._lowest[order]
        inner = self._joins > 0  # A sentence's end stays where it is.
        self._joins[inner] = self._joins[order[inner[order]]]

    def matrices(self, starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
        ids = self.constituents[:, _words(starts, word_mask)].transpose(1, 0, 2)
        pairs = word_mask[:, :, None] & word_mask[:, None, :]
        return (ids[..., :, None] == ids[..., None, :]) & pairs[:, None]

    def types(self, starts: np.ndarray, word_mask: np.ndarray) -> Types:
        words, has_next = _words(starts, word_mask), np.pad(word_mask[:, 1:], ((0, 0), (0, 1)))
        return phrase_types(
            self._joins[words] * has_next, self._lowest[words] * word_mask, self._labels
        )


def _words(starts: np.ndarray, word_mask: np.ndarray) -> np.ndarray:
    return np.where(word_mask, starts[:, None] + np.arange(word_mask.shape[1]), 0)


def _label_ids(names: pa.ChunkedArray, labels: tuple[str, ...]) -> np.ndarray:
    coded = pc.dictionary_encode(names.fill_null("")).combine_chunks()
    ids = [label_id(name, labels) for name in coded.dictionary.to_pylist()]
    return np.array(ids, np.int16)[coded.indices.to_numpy()]
