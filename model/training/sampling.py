"""Which windows each training step sees. The seed and the epoch decide it, so a run can resume."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from cmvfuse.errors import InputError
from cmvfuse.formats import roles
from cmvfuse.model.data.arrays import offsets_of
from cmvfuse.model.data.batch import Batch, Shape, fitting_shape, make_batch
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model
from cmvfuse.model.training.joining import Joiner
from cmvfuse.model.training.objective import TrainingBatch
from cmvfuse.settings.training import TrainSettings

_BATCHES_SORTED_TOGETHER = 50
# A CPU compiles kernels for each shape and keeps only so many; a GPU records a graph for each.
_PIECE_SIZES = (*range(6, 32, 2), *range(32, 64, 4), *range(64, 128, 8), *range(128, 513, 32))
_WORD_SIZES = (*range(8, 32, 4), *range(32, 64, 8), *range(64, 128, 16), *range(128, 513, 32))
_GRAPH_SIZES = (16, 32, 48, 64, 128, 256, 512)


class _WindowSet(NamedTuple):
    corpus: Corpus
    windows: Windows
    sources: np.ndarray


class BatchSampler:
    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        settings: TrainSettings,
        *,
        processes: int = 1,
        few_shapes: bool = False,
    ) -> None:
        """With `few_shapes`, batches take more padding and fewer shapes, for CUDA graphs."""
        self.model, self.corpus, self.settings = model, corpus, settings
        self.rows = -(-settings.batch_size // processes) * processes
        self._few_shapes = few_shapes
        self._sizes = np.minimum(
            _GRAPH_SIZES if few_shapes else _PIECE_SIZES, model.tokenizer.limit
        )

        windows = place_windows(corpus, model.tokenizer, model.network.settings)
        sides = pa.array(list(settings.side_sources), pa.string())
        sentences = corpus.sentence_of(windows.core_starts)
        places = pc.index_in(corpus.table["source"], value_set=sides).fill_null(-1).to_numpy()
        sources = places[sentences].astype(np.int64) + 1
        labelled = offsets_of(corpus.aspects.labels >= 0)
        counts = labelled[windows.aspect_ends] - labelled[windows.aspect_starts]
        if not counts.any():
            raise InputError("no training aspect has a polarity", "add a column of labels.")
        # A text without aspects teaches only the tagger, which side sources do not teach.
        tagging = model.network.tagger is not None
        useful = np.flatnonzero((counts > 0) | (tagging & (sources == 0)))
        if settings.max_examples is not None:
            drawn = np.random.default_rng(settings.seed).permutation(useful)
            useful = np.sort(
                drawn[np.cumsum(counts[drawn]) - counts[drawn] < settings.max_examples]
            )
        self.windows, self.sources = windows[useful], sources[useful]
        self.aspects = int(counts[useful].sum())
        self._draws = []
        for source, share in enumerate([1, *settings.side_sources.values()]):
            members = np.flatnonzero(self.sources == source)
            self._draws.append((members, math.ceil(share * len(members))))
        candidates = np.flatnonzero((counts[useful] > 0) & (self.sources == 0))
        self._joiner = Joiner(model, corpus, self.windows, candidates, settings.joined_share)
        most_aspects = fitting_shape(self.windows, 1, model.tokenizer.limit).aspects
        self._most_aspects = most_aspects * (2 if self._joiner.pairs else 1)

    def __len__(self) -> int:
        """Steps per epoch."""
        pairs, size = self._joiner.pairs, self.settings.batch_size
        alone = sum(count for _, count in self._draws) - 2 * pairs
        return math.ceil(alone / size) + math.ceil(pairs / size)

    def epoch(self, number: int, *, skip: int = 0) -> Iterator[TrainingBatch]:
        """Batches of like lengths, in a random order, with a fresh share of each side source."""
        random = np.random.default_rng([self.settings.seed, number])
        drawn = [random.permutation(members)[:count] for members, count in self._draws]
        alone, batches = random.permutation(np.concatenate(drawn)), []
        if self._joiner.pairs:
            used, corpus, windows = self._joiner.draw(random)
            alone = alone[~np.isin(alone, used)]
            joined = _WindowSet(corpus, windows, np.zeros(len(windows), np.int64))
            batches += self._batches(joined, random.permutation(len(windows)))
        batches += self._batches(_WindowSet(self.corpus, self.windows, self.sources), alone)
        for index in random.permutation(len(batches))[skip:]:
            window_set, chosen = batches[index]
            own_random = np.random.default_rng([self.settings.seed, number, int(index)])
            yield self._training_batch(window_set, chosen, own_random)

    def _batches(
        self, window_set: _WindowSet, order: np.ndarray
    ) -> list[tuple[_WindowSet, np.ndarray]]:
        windows, size = window_set.windows[order], self.settings.batch_size
        pools = np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)
        steps = np.searchsorted(self._sizes, windows.lengths)
        # The longest first, so that the rows which only fill the last batch are short.
        order = order[np.lexsort((windows.starts - windows.ends, -steps, pools))]
        return [(window_set, order[start : start + size]) for start in range(0, len(order), size)]

    def _training_batch(
        self, window_set: _WindowSet, chosen: np.ndarray, random: np.random.Generator
    ) -> TrainingBatch:
        rows = np.resize(chosen, self.rows)
        windows, sources = window_set.windows[rows], window_set.sources[rows]
        tokenizer, teach = self.model.tokenizer, self.model.network.settings.opinions
        batch = make_batch(window_set.corpus, windows, tokenizer, self._shape(windows), teach=teach)
        if self.settings.edge_dropout:
            batch = _drop_edges(batch, self.settings.edge_dropout, random)
        if self.settings.masked_share:
            batch = _mask_aspects(batch, self.settings.masked_share, tokenizer, random)
        return TrainingBatch(
            batch, torch.arange(self.rows) < len(chosen), torch.from_numpy(sources)
        )

    def _shape(self, windows: Windows) -> Shape:
        least = fitting_shape(windows, 1, self.model.tokenizer.limit)
        pieces = int(self._sizes[np.searchsorted(self._sizes, least.pieces)])
        if self._few_shapes:
            return Shape(pieces, pieces, self._most_aspects)
        return Shape(pieces, _WORD_SIZES[np.searchsorted(_WORD_SIZES, least.words)], least.aspects)


def _drop_edges(batch: Batch, share: float, random: np.random.Generator) -> Batch:
    rows, words = batch.word_mask.shape
    dropped = torch.from_numpy(np.triu(random.random((rows, words, words)) < share, k=1))
    thinned = {
        view: matrices.masked_fill(dropped | dropped.mT, roles.NONE)
        for view, matrices in batch.graphs.items()
        if view in ("amr", "dependency")
    }
    return batch._replace(graphs=batch.graphs | thinned)


def _mask_aspects(
    batch: Batch, share: float, tokenizer: WordTokenizer, random: np.random.Generator
) -> Batch:
    """The verdict must then come from the aspect's place, and not from its name."""
    masked = torch.from_numpy(random.random(batch.labels.shape) < share)
    words = (batch.aspect_words & masked[..., None]).any(dim=1)
    pieces = words.gather(1, batch.piece_words.clamp_min(0)) & (batch.piece_words >= 0)
    mask = tokenizer.pretrained.mask_token_id or tokenizer.pretrained.unk_token_id
    return batch._replace(
        pieces=batch.pieces.masked_fill(pieces, mask),
        knowledge_rows=batch.knowledge_rows.masked_fill(words, -1),
    )
