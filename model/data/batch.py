"""Windows to tensors, with the dense matrices of Eq 1 to 3. No loop runs per word or edge."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cmvfuse.model.data.arrays import ranges
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.opinions import NO_LINK, link_labels
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.model.data.windows import Windows

OUTSIDE, BEGINS, CONTINUES = range(3)
"""A word's tag: its place in an aspect, or in an opinion."""


class Batch(NamedTuple):
    """Masks are True on what is real, and the matrices are zero on padding."""

    pieces: Tensor  # (batch, pieces)
    segments: Tensor  # (batch, pieces)
    piece_mask: Tensor  # (batch, pieces)
    piece_words: Tensor  # (batch, pieces): the word that a piece spells, or -1
    word_mask: Tensor  # (batch, words)
    graphs: dict[str, Tensor]  # Each view's `Graph.matrices`
    paths: dict[str, Tensor]  # Each view's `Types.paths`, if the views are typed
    word_types: dict[str, Tensor]  # Likewise `Types.words`
    knowledge_rows: Tensor  # (batch, words), or -1
    aspect_words: Tensor  # (batch, aspects, words): True on each aspect's words
    labels: Tensor  # (batch, aspects), or -1
    tags: Tensor  # (batch, words), or -1 outside the window's core
    opinions: dict[str, Tensor]  # `_opinion_targets`, if the batch is to teach them

    def tensors(self) -> list[Tensor]:
        groups = (part.values() if isinstance(part, dict) else [part] for part in self)
        return [tensor for group in groups for tensor in group]

    def map(self, change: Callable[[Any], Tensor]) -> Batch:
        parts: list[Any] = [
            {name: change(value) for name, value in part.items()}
            if isinstance(part, dict)
            else change(part)
            for part in self
        ]
        return Batch(*parts)

    def to(self, device: torch.device) -> Batch:
        return self.map(lambda tensor: tensor.to(device, non_blocking=True))


class Shape(NamedTuple):
    pieces: int
    words: int
    aspects: int


def fitting_shape(windows: Windows, step: int, limit: int) -> Shape:
    """The least shape that holds the windows, in steps: few shapes keep kernel caches small."""
    return Shape(
        pieces=min(-(-int(windows.lengths.max()) // step) * step, limit),
        words=-(-int((windows.ends - windows.starts).max()) // step) * step,
        aspects=max(1, int((windows.aspect_ends - windows.aspect_starts).max())),
    )


def make_batch(
    corpus: Corpus, windows: Windows, tokenizer: WordTokenizer, shape: Shape, *, teach: bool = False
) -> Batch:
    """With `teach`, it has the opinions' targets too."""
    words = windows.starts[:, None] + np.arange(shape.words)
    word_mask = words < windows.ends[:, None]
    held = np.where(word_mask, words, 0)
    typed = corpus.graphs.items() if corpus.typed else ()
    types = {view: graph.types(windows.starts, word_mask) for view, graph in typed}
    arrays: list[Any] = [
        *_pieces(corpus, windows, tokenizer, shape.pieces),
        word_mask,
        {view: graph.matrices(windows.starts, word_mask) for view, graph in corpus.graphs.items()},
        {view: found.paths for view, found in types.items()},
        {view: found.words for view, found in types.items()},
        np.where(word_mask, corpus.knowledge_rows[held], -1).astype(np.int64),
        *_targets(corpus, windows, words, shape.aspects),
        _opinion_targets(corpus, windows, words) if teach else {},
    ]
    return Batch(*arrays).map(lambda array: torch.from_numpy(np.ascontiguousarray(array)))


def _pieces(
    corpus: Corpus, windows: Windows, tokenizer: WordTokenizer, width: int
) -> tuple[np.ndarray, ...]:
    frame, at = tokenizer.frame, corpus.piece_offsets
    rows = np.arange(len(windows))
    pieces = np.full((len(windows), width), tokenizer.padding, dtype=np.int64)
    piece_words = np.full_like(pieces, -1)

    def copy(firsts: np.ndarray, counts: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...]:
        cells = np.repeat(rows, counts), ranges(columns, counts)
        pieces[cells] = corpus.pieces[ranges(firsts, counts)]
        return cells

    def mark(special: list[int], columns: np.ndarray) -> None:
        pieces[rows[:, None], columns[:, None] + np.arange(len(special))] = special

    text_counts = at[windows.ends] - at[windows.starts]
    text_columns = np.full_like(rows, len(frame.before))
    aspect_columns = text_columns + text_counts + len(frame.between)
    mark(frame.before, np.zeros_like(rows))
    text_cells = copy(at[windows.starts], text_counts, text_columns)
    mark(frame.between, text_columns + text_counts)
    copy(at[windows.core_starts], windows.repeated, aspect_columns)
    mark(frame.after, aspect_columns + windows.repeated)

    word_counts = windows.ends - windows.starts
    words = ranges(windows.starts, word_counts)
    in_window = words - np.repeat(windows.starts, word_counts)
    piece_words[text_cells] = np.repeat(in_window, at[words + 1] - at[words])
    piece_mask = np.arange(width) < windows.lengths[:, None]
    segments = (piece_mask & (np.arange(width) >= aspect_columns[:, None])) * frame.aspect_segment
    return pieces, segments, piece_mask, piece_words


def _targets(
    corpus: Corpus, windows: Windows, words: np.ndarray, width: int
) -> tuple[np.ndarray, ...]:
    chosen = windows.aspect_starts[:, None] + np.arange(width)
    real = chosen < windows.aspect_ends[:, None]
    starts, ends, labels = np.full((3, *chosen.shape), -1)
    starts[real] = corpus.aspects.word_starts[chosen[real]]
    ends[real] = corpus.aspects.word_ends[chosen[real]]
    labels[real] = corpus.aspects.labels[chosen[real]]
    aspect_words = (words[:, None, :] >= starts[..., None]) & (words[:, None, :] < ends[..., None])
    return aspect_words, labels, _tags(windows, words, starts, ends)


def _tags(windows: Windows, words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """From each window's (batch, spans) bounds."""
    after_start, before_end = words[:, None] - starts[..., None], words[:, None] < ends[..., None]
    tags = np.where(((after_start >= 0) & before_end).any(axis=1), CONTINUES, OUTSIDE)
    tags[(after_start == 0).any(axis=1)] = BEGINS
    in_core = (words >= windows.core_starts[:, None]) & (words < windows.core_ends[:, None])
    return np.where(in_core, tags, -1)


def _opinion_targets(corpus: Corpus, windows: Windows, words: np.ndarray) -> dict[str, np.ndarray]:
    """`tags` are -1 outside the core, and throughout a window whose data set marks no opinions."""
    opinions = corpus.opinions
    if opinions is None:
        count = words.shape[1]
        return {
            "tags": np.full(words.shape, -1),
            "links": np.full((len(words), count + 1, count), NO_LINK, np.int8),
            "marks_unnamed": np.zeros(len(words), bool),
        }
    firsts, lasts = np.searchsorted(opinions.word_starts, [windows.starts, windows.core_ends])
    chosen = firsts[:, None] + np.arange((lasts - firsts).max())
    real = chosen < lasts[:, None]
    starts, ends = np.full((2, *chosen.shape), -1)
    starts[real], ends[real] = opinions.word_starts[chosen[real]], opinions.word_ends[chosen[real]]
    sentences = corpus.sentence_of(windows.core_starts)
    return {
        "tags": np.where(opinions.marked[sentences, None], _tags(windows, words, starts, ends), -1),
        "links": link_labels(opinions, chosen, real, words),
        "marks_unnamed": opinions.marks_unnamed[sentences],
    }
