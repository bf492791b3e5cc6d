"""A split's sentences, laid end to end in flat arrays.

Here a word index counts from the split's first word. A text is then a range of words, its graphs
are its sentences' graphs side by side, and any window can be cut from them by slicing.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.formats.records import POLARITIES
from cmvfuse.model.data.pieces import WordTokenizer


@dataclass(frozen=True)
class Aspects:
    """One entry per aspect, in the table's order."""

    sentences: np.ndarray
    word_starts: np.ndarray
    word_ends: np.ndarray
    labels: np.ndarray
    """Indices of `POLARITIES`, or -1."""


@dataclass(frozen=True)
class Corpus:
    table: pa.Table
    sentence_offsets: np.ndarray
    """(sentences + 1,): where each sentence's words begin."""
    pieces: np.ndarray
    piece_offsets: np.ndarray
    """(words + 1,): where each word's pieces begin."""
    heads: np.ndarray
    """(words,): each word's head, or -1."""
    constituents: np.ndarray
    """(depths, words): the first word of each word's constituent."""
    amr_edges: np.ndarray
    """(3, edges): source, target and role id, sorted by source."""
    knowledge_rows: np.ndarray
    aspects: Aspects


def build_corpus(table: pa.Table, tokenizer: WordTokenizer, *, depths: int) -> Corpus:
    """Flatten rows of `schema.FEATURES`, keeping `depths` depths of each tree."""
    lengths = _lengths(table["words"])
    offsets = offsets_of(lengths)
    sentence_starts = np.repeat(offsets[:-1], lengths)
    heads = _per_word(table["heads"], lengths, missing=0)
    edge_starts = np.repeat(offsets[:-1], _lengths(table["amr_sources"]))
    pieces, piece_offsets = _split_words(table, offsets, tokenizer)
    return Corpus(
        table=table,
        sentence_offsets=offsets,
        pieces=pieces,
        piece_offsets=piece_offsets,
        heads=np.where(heads > 0, sentence_starts + heads - 1, -1),
        constituents=_select_depths(table["constituent_ids"], lengths, sentence_starts, depths),
        amr_edges=np.stack(
            [
                edge_starts + _values(table["amr_sources"]),
                edge_starts + _values(table["amr_targets"]),
                _values(table["amr_roles"]),
            ]
        ),
        knowledge_rows=_per_word(table["knowledge_rows"], lengths, missing=-1),
        aspects=_read_aspects(table["aspects"], offsets),
    )


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32)


def _lengths(column: pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(column).fill_null(0).to_numpy()


def _values(column: pa.ChunkedArray) -> np.ndarray:
    return pc.list_flatten(column).to_numpy()


def _per_word(column: pa.ChunkedArray, lengths: np.ndarray, *, missing: int) -> np.ndarray:
    values = np.full(lengths.sum(), missing, dtype=np.int32)
    values[np.repeat(_lengths(column) > 0, lengths)] = _values(column)
    return values


def _split_words(
    table: pa.Table, sentence_offsets: np.ndarray, tokenizer: WordTokenizer
) -> tuple[np.ndarray, np.ndarray]:
    """Tokenise each distinct word once."""
    starts, ends = _values(table["word_starts"]), _values(table["word_ends"])
    spaced = np.append(True, starts[1:] > ends[:-1])
    spaced[sentence_offsets[:-1]] = True
    words = pc.dictionary_encode(pc.list_flatten(table["words"])).combine_chunks()
    forms = 2 * words.indices.to_numpy() + spaced
    used = np.flatnonzero(np.bincount(forms))
    spellings = words.dictionary.to_pylist()
    pieces, counts = tokenizer.split(
        [" " * (form % 2) + spellings[form // 2] for form in used.tolist()]
    )
    kinds = np.searchsorted(used, forms)
    return pieces[ranges(offsets_of(counts)[kinds], counts[kinds])], offsets_of(counts[kinds])


def _select_depths(
    column: pa.ChunkedArray, lengths: np.ndarray, sentence_starts: np.ndarray, depths: int
) -> np.ndarray:
    """Spread the depths evenly up each tree, to its top. Without a tree, words stand alone."""
    stored, sizes = _values(column), _lengths(column)
    heights = sizes // lengths
    parsed = heights > 0
    in_parsed = np.repeat(parsed, lengths)
    selected = np.tile(np.arange(len(sentence_starts), dtype=np.int32), (depths, 1))
    for layer in range(depths):
        depth = -(-(layer + 1) * heights // depths)
        firsts = offsets_of(sizes)[:-1] + (depth - 1) * lengths
        ids = stored[ranges(firsts[parsed], lengths[parsed])]
        selected[layer, in_parsed] = sentence_starts[in_parsed] + ids
    return selected


def _read_aspects(column: pa.ChunkedArray, sentence_offsets: np.ndarray) -> Aspects:
    sentences = np.repeat(np.arange(len(column)), _lengths(column))
    aspects = pc.list_flatten(column)
    labels = pc.index_in(pc.struct_field(aspects, "polarity"), value_set=pa.array(POLARITIES))
    return Aspects(
        sentences=sentences,
        word_starts=sentence_offsets[sentences] + pc.struct_field(aspects, "word_start").to_numpy(),
        word_ends=sentence_offsets[sentences] + pc.struct_field(aspects, "word_end").to_numpy(),
        labels=labels.fill_null(-1).to_numpy().astype(np.int64),
    )
