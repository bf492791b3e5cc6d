"""A stage's first pass: parse what the cache lacks. Every engine gets the same chunks."""

import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from cmvfuse.errors import SettingsError, StorageError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.runner.cache import TaskCache
from cmvfuse.pipeline.runner.chunks import Chunk, cut_chunks
from cmvfuse.pipeline.runner.failures import Failures
from cmvfuse.pipeline.runner.index import SeenKeys
from cmvfuse.pipeline.runner.outcomes import Key, Outcome, has_raised, name_sentences
from cmvfuse.pipeline.runner.parsing import ChunkParser
from cmvfuse.pipeline.runner.task import SentenceTask
from cmvfuse.settings.runner import RunnerSettings
from cmvfuse.system.heap import release_freed_memory
from cmvfuse.system.progress import note, progress_bar

Engine = Callable[
    [SentenceTask, Iterator[Chunk], RunnerSettings], Generator[dict[Key, Outcome], None, None]
]
"""Yields each chunk's outcomes as soon as it is parsed, in any order."""


def fill_cache(
    task: SentenceTask,
    shards: Iterable[list[Row]],
    cache: TaskCache,
    runner: RunnerSettings,
    sentences: int,
) -> None:
    engine = _find_engine(runner)
    # Repeats are not counted here, so this can only fall short of the stage's own count.
    failures = Failures(task.stage, sentences, runner.max_failed_share)
    parsed = cached = 0

    def plan() -> Iterator[Chunk]:
        nonlocal cached
        for rows in shards:
            _, distinct = name_sentences(rows, task.reads)
            unseen = {key: distinct[key] for key in seen.add_new(distinct)}
            cache.refresh()
            known = cache.get(unseen)
            settled = [outcome for outcome in known.values() if not has_raised(outcome)]
            failures.add(settled)
            cached += len(settled)
            advance(len(rows) - len(unseen) + len(settled))
            yield from cut_chunks(unseen, known, runner.chunk_sentences)

    try:
        with (
            progress_bar(task.stage, sentences) as advance,
            closing(SeenKeys()) as seen,
            closing(engine(task, plan(), runner)) as finished,
        ):
            for outcomes in finished:
                cache.put(outcomes)
                release_freed_memory()
                failures.add(outcomes.values())
                parsed += len(outcomes)
                advance(len(outcomes))
    except sqlite3.OperationalError as error:
        raise StorageError(
            f"{task.stage} cannot write to the temporary folder: {error}",
            "free some space there, or set TMPDIR. A rerun resumes from what the cache holds.",
        ) from error
    note(
        f"{task.stage}: {parsed:,} sentences parsed, {cached:,} from the cache, "
        f"{sentences - parsed - cached:,} repeated."
    )


def _parse_here(
    task: SentenceTask, chunks: Iterator[Chunk], runner: RunnerSettings
) -> Generator[dict[Key, Outcome], None, None]:
    yield from map(ChunkParser(task), chunks)


def _find_engine(runner: RunnerSettings) -> Engine:
    if runner.engine == "local":
        return _parse_here
    try:
        from cmvfuse.pipeline.runner.ray_engine import parse_on_ray
    except ImportError as error:
        raise SettingsError(
            f"runner.engine is ray, but Ray Data cannot be imported: {error}",
            "run `pip install 'ray[data]'`, or set runner.engine to local.",
        ) from error
    return parse_on_ray
