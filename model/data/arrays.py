"""Lists of lists as flat arrays, so that no loop runs per word or edge."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32)


def list_lengths(column: pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(column).fill_null(0).to_numpy()


def list_values(column: pa.ChunkedArray) -> np.ndarray:
    return pc.list_flatten(column).to_numpy()


def per_word(column: pa.ChunkedArray, lengths: np.ndarray, *, missing: int) -> np.ndarray:
    """A column of one value per word, with `missing` for the words of its null rows."""
    values = np.full(lengths.sum(), missing, dtype=np.int32)
    values[np.repeat(list_lengths(column) > 0, lengths)] = list_values(column)
    return values
