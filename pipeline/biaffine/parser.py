"""An encoder with a scorer for each head."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from cmvfuse.formats.records import Row
from cmvfuse.nn.lanes import map_in_lanes
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder, by_sentence
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.biaffine.scorer import PairScorer

MAX_WORDS = 300
"""A longer sentence counts as failed: the decoders' time grows with the cube of its length."""

Words = tuple[str, ...]
Encoded = dict[Words, Tensor]
"""The encoder's states for each sentence: (words + 2, width)."""

_CPU_PIECES, _GPU_PIECES = 512, 32_768
_CHART_CELLS, _GPU_CHART_CELLS = 15_000, 200_000


def parse_by_length(
    rows: list[Row],
    parse: Callable[[list[int]], list[Row]],
    cells: int = _CHART_CELLS,
    each: Callable[..., Iterable[list[Row]]] = map,
) -> list[Row | None]:
    """Call `parse` on `each` batch of row numbers, of similar length, and restore the order."""
    lengths = [len(row["words"]) for row in rows]
    waiting = sorted(_parsable(rows), key=lengths.__getitem__, reverse=True)
    batches = []
    while waiting:
        size = max(1, cells // (lengths[waiting[0]] + 1) ** 2)
        batches.append(waiting[:size])
        waiting = waiting[size:]
    results: list[Row | None] = [None] * len(rows)
    for batch, parsed in zip(batches, each(parse, batches), strict=True):
        for number, result in zip(batch, parsed, strict=True):
            results[number] = result
    return results


def _parsable(rows: list[Row]) -> list[int]:
    return [number for number, row in enumerate(rows) if 0 < len(row["words"]) <= MAX_WORDS]


class WordParser(nn.Module):
    def __init__(self, encoder: ParserEncoder, scorers: dict[str, PairScorer]) -> None:
        super().__init__()
        self.encoder, self.scorers = encoder, scorers
        for head, scorer in scorers.items():
            self.add_module(head, scorer)

    @torch.no_grad()
    def forward(
        self, head: str, rows: list[Row], encoded: Encoded | None = None
    ) -> list[Row | None]:
        """Parse with one head. Calls that share `encoded` encode each sentence once."""
        scorer, sentences = self.scorers[head], [tuple(row["words"]) for row in rows]
        states = dict(encoded or {})  # A copy, since another thread may clear it.
        new = [sentences[number] for number in _parsable(rows) if sentences[number] not in states]
        states.update(fresh := dict(self._encode(new)))
        if encoded is not None:
            encoded.update(fresh)

        def decode(batch: list[int]) -> list[Row]:
            lengths = [len(sentences[number]) for number in batch]
            joined = torch.cat([states[sentences[number]] for number in batch])
            padded = by_sentence(joined, torch.tensor(lengths))
            return scorer.decode(scorer.positions(padded), lengths)

        device = self.encoder.shapes.device
        cells = _GPU_CHART_CELLS if device.type == "cuda" else _CHART_CELLS
        return parse_by_length(rows, decode, cells, partial(map_in_lanes, device=device))

    def _encode(self, sentences: list[Words]) -> Iterator[tuple[Words, Tensor]]:
        splitter = word_splitter(self.encoder.name)
        pieces = {words: splitter.split(words) for words in sentences}
        order = sorted(pieces, key=lambda words: len(pieces[words]))
        budget = _GPU_PIECES if self.encoder.shapes.is_cuda else _CPU_PIECES
        ends = itertools.accumulate(len(pieces[words]) for words in order)
        groups = itertools.groupby(zip(order, ends, strict=True), lambda at: at[1] // budget)
        blocks = [[words for words, _ in group] for _, group in groups]

        def encode(block: list[Words]) -> Sequence[Tensor]:
            states = self.encoder([pieces[words] for words in block])
            return states.split([len(words) + 2 for words in block])

        encoded = map_in_lanes(encode, blocks, self.encoder.shapes.device)
        return zip(order, itertools.chain.from_iterable(encoded), strict=True)
