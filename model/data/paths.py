"""Typed views: the labels on the path between each two words, and those around each word."""

from typing import NamedTuple

import numpy as np

from cmvfuse.formats.roles import UNKNOWN

LABELS = 128
"""The room for a view's labels. It is fixed, so that a new label changes no model's shape."""
LONGEST_PATH = 4

PATH_IDS = 4 * LABELS + LONGEST_PATH + 1
WORD_TYPES = 3 * LABELS


class Types(NamedTuple):
    paths: np.ndarray
    """(batch, words, words, 3): ids below `PATH_IDS` of what joins two words. 0 is nothing."""
    words: np.ndarray
    """(batch, words, WORD_TYPES): True on what describes a word."""


def edge_types(directed: np.ndarray) -> Types:
    """From (batch, words, words) labels, each on the edge from a head to its dependent.

    A path has its first and last label, with their directions, and its length. Of several
    shortest paths, each end takes the highest label. A word has its own labels, its dependents'
    and its heads'.
    """
    directed = directed * ~np.eye(directed.shape[-1], dtype=bool)
    rows, heads, dependents = np.nonzero(directed)
    labels = directed[rows, heads, dependents].astype(np.int16)
    lengths = _path_lengths(directed > 0)
    named = labels > UNKNOWN
    rows, heads, dependents, labels = (part[named] for part in (rows, heads, dependents, labels))

    first = np.zeros(directed.shape, np.int16)
    for here, there, step in ((heads, dependents, labels), (dependents, heads, labels + LABELS)):
        edges, goals = np.nonzero(lengths[rows, there] + 1 == lengths[rows, here])
        np.maximum.at(first, (rows[edges], here[edges], goals), step[edges])
    last = first.transpose(0, 2, 1)
    near = (lengths > 0) & (lengths <= LONGEST_PATH)
    paths = [first * near, (2 * LABELS + last) * (near & (last > 0)), (4 * LABELS + lengths) * near]

    words = np.zeros((*directed.shape[:2], 3, LABELS), bool)
    words[rows, dependents, 0, labels] = words[rows, heads, 1, labels] = True
    words[:, :, 2] = (directed > 0).transpose(0, 2, 1) @ words[:, :, 0].astype(np.float32)
    return Types(np.stack(paths, axis=-1), words.reshape(*directed.shape[:2], -1))


def _path_lengths(edges: np.ndarray) -> np.ndarray:
    """Along edges in either direction. Any longer than `LONGEST_PATH` count as one more."""
    itself = np.eye(edges.shape[-1], dtype=bool)
    reached = edges | edges.transpose(0, 2, 1) | itself
    step = reached.astype(np.float32)
    lengths = ~itself + (~reached).astype(np.int16)
    for _ in range(LONGEST_PATH - 1):
        reached = reached.astype(np.float32) @ step > 0
        lengths += ~reached
    return lengths


def phrase_types(joins: np.ndarray, lowest: np.ndarray, labels: np.ndarray) -> Types:
    """Two words have the label of the smallest phrase over both, and each one's own lowest phrase.

    A word has its lowest phrase, and those that join it to its two neighbours.

    Args:
        joins: (batch, words), the smallest phrase over a word and the next, or 0.
        lowest: (batch, words), the smallest phrase over a word, or 0.
        labels: each phrase's, with 0 for phrase 0. Phrases are numbered in pre-order.
    """
    count = joins.shape[1]
    before = np.pad(joins[:, :-1], ((0, 0), (1, 0)))
    later = np.triu(np.ones((count, count), bool), k=1)
    # Of the phrases that join the neighbours between two words, the outermost comes first.
    over = np.minimum.accumulate(np.where(later, before[:, None], len(labels)), axis=-1) * later
    over = over + over.transpose(0, 2, 1)
    own = (over > 0) * (
        labels[lowest][..., None] + LABELS // 2 * (over == lowest[..., None])
    ).astype(np.int16)
    paths = [labels[over], (own > 0) * (LABELS + own), (own > 0) * (2 * LABELS + own)]
    paths[2] = paths[2].transpose(0, 2, 1)

    around = np.stack([labels[lowest], labels[before], labels[joins]], axis=-1)
    around[..., 1:] += LABELS // 2 * (np.stack([before, joins], axis=-1) == lowest[..., None])
    words = (around[..., None] == np.arange(LABELS)) & (lowest > 0)[..., None, None]
    return Types(np.stack(paths, axis=-1).astype(np.int16), words.reshape(*joins.shape, -1))
