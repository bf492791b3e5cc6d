"""An encoder and a scorer, as a stage's parser."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder, encode_packed
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.biaffine.scorer import PairScorer

MAX_WORDS = 300
"""A longer sentence counts as failed: the decoders' time grows with the cube of its length."""

_CPU_PIECES, _GPU_PIECES = 768, 32_768
_CHART_CELLS = 25_000


def parse_by_length(
    rows: list[Row], parse: Callable[[list[int]], list[Row]], cells: int = _CHART_CELLS
) -> list[Row | None]:
    """Call `parse` on batches of row numbers, of similar length, and restore the order."""
    results: list[Row | None] = [None] * len(rows)
    lengths = [len(row["words"]) for row in rows]
    waiting = sorted(_parsable(rows), key=lengths.__getitem__, reverse=True)
    while waiting:
        size = max(1, cells // (lengths[waiting[0]] + 1) ** 2)
        batch, waiting = waiting[:size], waiting[size:]
        for number, result in zip(batch, parse(batch), strict=True):
            results[number] = result
    return results


def _parsable(rows: list[Row]) -> list[int]:
    return [number for number, row in enumerate(rows) if 0 < len(row["words"]) <= MAX_WORDS]


class WordParser(nn.Module):
    def __init__(self, encoder: ParserEncoder, scorer: PairScorer) -> None:
        super().__init__()
        self.encoder, self.scorer = encoder, scorer

    @torch.no_grad()
    def forward(self, rows: list[Row]) -> list[Row | None]:
        states = dict(self._encode({number: rows[number]["words"] for number in _parsable(rows)}))

        def decode(batch: list[int]) -> list[Row]:
            padded = nn.utils.rnn.pad_sequence([states[number] for number in batch], True)
            lengths = [len(rows[number]["words"]) for number in batch]
            return self.scorer.decode(self.scorer.positions(padded), lengths)

        return parse_by_length(rows, decode)

    def _encode(self, sentences: dict[int, Sequence[str]]) -> Iterator[tuple[int, Tensor]]:
        splitter = word_splitter(self.encoder.name)
        pieces = {number: splitter.split(words) for number, words in sentences.items()}
        order = sorted(pieces, key=lambda number: len(pieces[number]))
        budget = _GPU_PIECES if self.encoder.shapes.is_cuda else _CPU_PIECES
        ends = itertools.accumulate(len(pieces[number]) for number in order)
        for _, group in itertools.groupby(
            zip(order, ends, strict=True), lambda at: at[1] // budget
        ):
            block = [number for number, _ in group]
            states = encode_packed(self.encoder, [pieces[number] for number in block])
            yield from zip(block, states, strict=True)
