"""A per-sentence task applied to rows in memory."""

from collections.abc import Iterable

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.runner.cache import TaskCache, open_cache
from cmvfuse.pipeline.runner.chunks import cut_chunks
from cmvfuse.pipeline.runner.outcomes import (
    Outcome,
    columns_of,
    has_failed,
    has_raised,
    name_sentences,
    reason_of,
)
from cmvfuse.pipeline.runner.parsing import ChunkParser, own_columns
from cmvfuse.pipeline.runner.store import Store
from cmvfuse.pipeline.runner.task import SentenceTask
from cmvfuse.settings.runner import CHUNK_SENTENCES
from cmvfuse.system.progress import note

__all__ = ["LoadedTask", "open_cache"]


class LoadedTask:
    """A task whose parser loads at the first sentence that needs it.

    Nothing is stored unless it is given a cache, such as `open_cache()`.
    """

    def __init__(self, task: SentenceTask, cache: Store | None = None) -> None:
        self.task = task
        self.failed = 0
        """The rows that the parser has failed on, over all calls."""
        self._parser = ChunkParser(task)
        self._cache = TaskCache(cache, task) if cache and task.cacheable else None
        self._names = own_columns(task.schema).names
        self._has_warned = False

    def apply(self, rows: Iterable[Row]) -> list[Row]:
        """The stage's columns, less `id`, for each row: null where the parser failed."""
        outcomes = self.outcomes(rows)
        self.failed += sum(map(has_failed, outcomes))
        if not self._has_warned and (raised := next(filter(has_raised, outcomes), None)):
            note(
                f"{self.task.stage} failed on a sentence, whose view is empty: {reason_of(raised)}"
            )
            self._has_warned = True
        return [columns_of(outcome, self._names) for outcome in outcomes]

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
