"""From a tag for each word to spans."""

from typing import NamedTuple

import numpy as np

from cmvfuse.model.data.batch import CONTINUES, OUTSIDE


class Spans(NamedTuple):
    """In order, as the corpus's word indices."""

    starts: np.ndarray
    ends: np.ndarray


def read_spans(tags: np.ndarray, sentence_offsets: np.ndarray) -> Spans:
    inside = tags != OUTSIDE
    joined = (tags == CONTINUES) & np.append(False, inside[:-1])
    joined[sentence_offsets[:-1]] = False
    ends = np.flatnonzero(inside & ~np.append(joined[1:], False)) + 1
    return Spans(np.flatnonzero(inside & ~joined), ends)


def mean_over_spans(values: np.ndarray, spans: Spans) -> np.ndarray:
    """From (words, figures) to (spans, figures)."""
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0, dtype=np.float64)])
    return (sums[spans.ends] - sums[spans.starts]) / (spans.ends - spans.starts)[:, None]
