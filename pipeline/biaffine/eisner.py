"""The best projective dependency tree (Eisner 1996). SuPar's decoder gives the same, slowly."""

import numpy as np

_RIGHT, _LEFT = 0, 1
"""Which way a span reaches from its head."""


def projective_heads(scores: np.ndarray, lengths: list[int]) -> np.ndarray:
    """From (batch, dependent, head) scores to each word's head, with one word under the root.

    Position 0 is the root. It and the padding get 0.
    """
    arcs = scores[:, 1:, 1:].transpose(1, 2, 0)
    size = len(arcs)
    # Best scores by (direction, width, word). A whole span is held under both its ends, so that the
    # splits of any span are two slices. An open span, an arc and what is under it, is by its head.
    whole_by_start, whole_by_end, opened = np.zeros((3, 2, *arcs.shape), arcs.dtype)
    whole_cuts, open_cuts = np.zeros((2, *arcs.shape), np.int16), np.zeros(arcs.shape, np.int16)
    for width in range(1, size):
        lower = slice(width - 1, None, -1)
        splits = whole_by_start[_RIGHT, :width, :-width] + whole_by_end[_LEFT, lower, width:]
        open_cuts[width, :-width], inside = splits.argmax(0), splits.max(0)
        opened[_RIGHT, width, :-width] = inside + arcs.diagonal(-width).T
        opened[_LEFT, width, width:] = inside + arcs.diagonal(width).T
        rightward = opened[_RIGHT, 1 : width + 1, :-width] + whole_by_end[_RIGHT, lower, width:]
        leftward = opened[_LEFT, 1 : width + 1, width:] + whole_by_start[_LEFT, lower, :-width]
        for side, splits in ((_RIGHT, rightward), (_LEFT, leftward)):
            whole_cuts[side, width, :-width] = 1 + splits.argmax(0)
            whole_by_start[side, width, :-width] = whole_by_end[side, width, width:] = splits.max(0)

    heads = np.zeros(scores.shape[:2], np.int64)
    for row, length in enumerate(lengths):
        halves = whole_by_start[_LEFT, :length, 0] + whole_by_end[_RIGHT, :length, length - 1][::-1]
        top = int((halves[:, row] + scores[row, 1 : length + 1, 0]).argmax())
        waiting = [(top, 0), (top, length - 1)]  # Whole spans, from their head to their other end.
        while waiting:
            head, end = waiting.pop()
            if head == end:
                continue
            side = _RIGHT if end > head else _LEFT
            reach = whole_cuts.item(side, abs(end - head), min(head, end), row)
            child = head + reach if side == _RIGHT else head - reach
            heads[row, child + 1] = head + 1
            left, right = sorted((head, child))
            cut = left + open_cuts.item(reach, left, row)
            waiting += (child, end), (left, cut), (right, cut + 1)
    return heads
