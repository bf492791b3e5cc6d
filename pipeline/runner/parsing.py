"""Calling a parser on chunks of sentences, which are cached whole or not at all.

One bad sentence costs one sentence, and a bad machine stops the run.
"""

import math
import re
from collections.abc import Generator, Iterable, Iterator, Mapping

import pyarrow as pa

from cmvfuse.errors import CmvfuseError, ModelError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.runner.cache.lookup import TaskCache
from cmvfuse.pipeline.runner.cache.store import Store
from cmvfuse.pipeline.runner.task import (
    Device,
    Key,
    Outcome,
    Parser,
    SentenceTask,
    columns_of,
    describe,
    encode,
    has_failed,
    has_raised,
    loading_parser,
    name_sentences,
    reason_of,
)
from cmvfuse.settings.pipeline import CHUNK_SENTENCES, RunnerSettings
from cmvfuse.system.progress import note

Chunk = dict[Key, Row]

_USUAL_WORDS = 20

# torch and CTranslate2 raise all of these as RuntimeError.
_OUT_OF_MEMORY = re.compile(r"out of memory|allocate memory|not enough memory|bad_alloc", re.I)
_DEVICE_FAULT = re.compile(r"CUDA|cuDNN|cuBLAS", re.I)


def cut_chunks(
    sentences: Mapping[Key, Row], known: Mapping[Key, Outcome], size: int
) -> Iterator[Chunk]:
    """Chunks of `size` usual sentences, or fewer long ones, that `known` does not settle.

    A parser's floats may depend on its batch-mates. So where a chunk ends depends only on its own
    sentences: take any finished chunks away, and the rest are cut exactly as before.
    """
    yield from _cut({key: row for key, row in sentences.items() if key not in known}, size)
    # Apart from the rest, whose chunks they would otherwise shift when a run resumes.
    raised = {key: row for key, row in sentences.items() if has_raised(known.get(key, ""))}
    yield from _cut(raised, size)


def _cut(sentences: Mapping[Key, Row], size: int) -> Iterator[Chunk]:
    lengths = {key: len(row.get("words", ())) for key, row in sentences.items()}
    chunk: Chunk = {}
    cost = 0
    for key in sorted(lengths, key=lengths.__getitem__):  # Like lengths need little padding.
        chunk[key] = sentences[key]
        cost += max(lengths[key], _USUAL_WORDS)
        if cost >= size * _USUAL_WORDS:
            yield chunk
            chunk, cost = {}, 0
    if chunk:
        yield chunk


class ChunkParser:
    """A task's parser, which loads when the first chunk comes."""

    def __init__(self, task: SentenceTask, device: Device = None) -> None:
        self._task, self._device = task, device
        self._parser: Parser | None = None

    def __call__(self, chunk: Chunk) -> dict[Key, Outcome]:
        if self._parser is None:
            with loading_parser(self._task.stage):
                self._parser = self._task.load(self._device)
        return dict(zip(chunk, self._isolate(self._parser, list(chunk.values())), strict=True))

    def _isolate(self, parser: Parser, rows: list[Row]) -> list[Outcome]:
        try:
            return self._parse(parser, rows)
        except CmvfuseError:
            raise
        except Exception as error:
            self._stop_unless_caused_by_a_sentence(error)
            if len(rows) == 1:
                return [encode(describe(error))]
        # Parts of √n: one bad sentence about doubles a chunk's time, where halving would triple it.
        size = math.isqrt(len(rows))
        return [
            outcome
            for start in range(0, len(rows), size)
            for outcome in self._isolate(parser, rows[start : start + size])
        ]

    def _parse(self, parser: Parser, rows: list[Row]) -> list[Outcome]:
        results = parser(rows)
        if len(results) != len(rows):
            raise ValueError(f"the parser gave {len(results)} results for {len(rows)} sentences")
        # Through Arrow, so that only what a shard can hold is cached, and in that form.
        typed = pa.array(results, pa.struct(self._task.columns))
        return [encode(columns) for columns in typed.to_pylist()]

    def _stop_unless_caused_by_a_sentence(self, error: Exception) -> None:
        if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
            trouble, fix = "ran out of memory", "free some, or lower runner.chunk_sentences"
        elif isinstance(error, OSError | ImportError) or (
            isinstance(error, RuntimeError) and _DEVICE_FAULT.search(str(error))
        ):
            trouble, fix = "met a fault of this machine", "mend that"
        else:
            return
        raise ModelError(
            f"{self._task.stage} {trouble}: {describe(error)}", f"{fix}, and run it again."
        ) from error


class Engine:
    """Runs a stage's parser in this process. `RayEngine` gets the same chunks."""

    def cache_identity(self, task: SentenceTask) -> str:
        return task.cache_identity()

    def parse(
        self, task: SentenceTask, chunks: Iterator[Chunk], runner: RunnerSettings
    ) -> Generator[dict[Key, Outcome]]:
        """Yield each chunk's outcomes as soon as it is parsed, in any order."""
        yield from map(ChunkParser(task), chunks)


class LoadedTask:
    """A task whose parser loads at the first sentence that needs it.

    Nothing is stored unless it is given a cache, such as `open_cache()`.
    """

    def __init__(
        self, task: SentenceTask, cache: Store | None = None, device: Device = None
    ) -> None:
        self.task = task
        self.failed = 0
        """The rows that the parser has failed on, over all calls."""
        self._parser = ChunkParser(task, device)
        self._cache = None
        if cache and task.cacheable:
            self._cache = TaskCache(cache, task.stage, task.cache_identity(device))
        self._has_warned = False

    def apply(self, rows: Iterable[Row]) -> list[Row]:
        """The stage's columns for each row: null where the parser failed."""
        outcomes = self.outcomes(rows)
        self.failed += sum(map(has_failed, outcomes))
        if not self._has_warned and (raised := next(filter(has_raised, outcomes), None)):
            note(
                f"{self.task.stage} failed on a sentence, whose view is empty: {reason_of(raised)}"
            )
            self._has_warned = True
        return [columns_of(outcome, self.task.columns.names) for outcome in outcomes]

    def outcomes(self, rows: Iterable[Row]) -> list[Outcome]:
        keys, sentences = name_sentences(rows, self.task.reads)
        known = {}
        if self._cache:
            self._cache.refresh()
            known = self._cache.get(sentences)
        for chunk in list(cut_chunks(sentences, known, CHUNK_SENTENCES)):
            parsed = self._parser(chunk)
            if self._cache:
                self._cache.put(parsed)
            known |= parsed
        return [known[key] for key in keys]
