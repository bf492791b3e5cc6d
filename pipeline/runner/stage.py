"""A per-sentence task applied to a folder of shards.

A first pass parses what the cache lacks, and a second writes the shards from the cache. Each holds
one shard in memory at a time.
"""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import ModelError, StorageError
from cmvfuse.formats import layout
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.records import Row
from cmvfuse.formats.schema import ID
from cmvfuse.formats.shards import list_shards, read_joined, write_shard
from cmvfuse.pipeline.runner.cache.index import SeenKeys
from cmvfuse.pipeline.runner.cache.lookup import TaskCache, open_cache
from cmvfuse.pipeline.runner.engines import ray_engine
from cmvfuse.pipeline.runner.parsing import Chunk, Engine, LoadedTask, cut_chunks
from cmvfuse.pipeline.runner.task import (
    Outcome,
    SentenceStage,
    SentenceTask,
    columns_of,
    find_stage,
    has_failed,
    has_raised,
    name_sentences,
    reason_of,
)
from cmvfuse.settings import Settings
from cmvfuse.settings.pipeline import RunnerSettings
from cmvfuse.system.files import write_json
from cmvfuse.system.heap import release_freed_memory
from cmvfuse.system.progress import note, progress_bar
from cmvfuse.views import VIEW_OF_STAGE

_Lookup = Callable[[pa.Table], list[Outcome]]
_MOST_REASONS = 100


def run_view_stage(name: str, settings: Settings) -> None:
    stage, is_on = find_stage(name), getattr(settings.views, VIEW_OF_STAGE[name].name)
    task = stage.make_task(settings, layout.KNOWLEDGE_TABLE) if is_on else None
    run_stage(name, stage, task, settings.runner)


def run_stage(
    name: str, stage: SentenceStage, task: SentenceTask | None, runner: RunnerSettings
) -> dict[str, Any]:
    """Write a shard for each of the inputs', and return the report that is written too.

    Without a task the view is off, and its columns are null.
    """
    inputs, out = stage.inputs, stage.out
    shards = sorted({shard for folder in inputs for shard in list_shards(folder)})
    sentences = sum(table.num_rows for table in _tables(inputs, shards))
    failures = Failures(name, sentences, runner.max_failed_share)
    made_by = {
        "identity": task.identity if task else "off",
        "settings": task.settings if task else {},
    }
    names, schema = stage.columns.names, pa.schema([ID, *stage.columns])
    report_path = layout.REPORTS / f"{name}.json"

    with (
        _from_scratch(out, report_path),
        _prepare(task, _tables(inputs, shards), runner, sentences) as look_up,
        writing_with_checksums(out) as partial,
        progress_bar(f"{name}: writing", sentences) as advance,
    ):
        for shard in shards:
            table, provenance = read_joined(inputs, shard)
            outcomes = look_up(table)
            failures.add(outcomes)
            rows = [
                columns_of(outcome, names) | {"id": number}
                for number, outcome in zip(table["id"].to_pylist(), outcomes, strict=True)
            ]
            result = pa.Table.from_pylist(rows, schema)
            write_shard(partial / shard, result, provenance | {name: made_by})
            advance(len(rows))
        report: dict[str, Any] = {
            "sentences": sentences,
            "parsed": sentences - failures.count if task else 0,
            "failed": failures.count,
        }
        if task:
            report |= stage.report(_tables([*inputs, partial], shards))
        write_json(report_path, report)
    if failures.count:
        note(
            f"{name} failed on {failures.count:,} of {sentences:,} sentences, whose view is "
            f"empty. Most often: {failures.commonest_reason}"
        )
    return report


def _tables(inputs: Sequence[Path], shards: list[Path]) -> Iterator[pa.Table]:
    return (read_joined(inputs, shard)[0] for shard in shards)


@contextmanager
def _prepare(
    task: SentenceTask | None, tables: Iterator[pa.Table], runner: RunnerSettings, sentences: int
) -> Iterator[_Lookup]:
    """Do the work that can be cached, and yield the function that gives a shard's outcomes."""
    if task is None:
        yield lambda table: ["{}"] * table.num_rows
        return

    def rows_of(table: pa.Table) -> list[Row]:
        return table.select(task.reads).to_pylist()

    def from_cache(table: pa.Table) -> list[Outcome]:
        keys, distinct = name_sentences(rows_of(table), task.reads)
        found = cache.get(distinct)
        if len(found) < len(distinct):
            raise StorageError(
                f"the sentence cache was pruned while {task.stage} ran", "run it again."
            )
        return [found[key] for key in keys]

    if not task.cacheable:
        loaded = LoadedTask(task)
        yield lambda table: loaded.outcomes(rows_of(table))
        return
    engine = Engine() if runner.engine == "local" else ray_engine().RayEngine()
    identity = engine.cache_identity(task)
    with closing(TaskCache(open_cache(), task.stage, identity, sentences)) as cache:
        _parse_missing(engine, task, map(rows_of, tables), cache, runner, sentences)
        yield from_cache


@contextmanager
def _from_scratch(out: Path, report_path: Path) -> Iterator[None]:
    """Remove an earlier run's output, which would look current if this run failed."""
    report_path.unlink(missing_ok=True)
    if out.exists():
        shutil.rmtree(out)
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"{out} cannot be written: {error}",
            "check the free space and your access. A rerun resumes from the sentence cache.",
        ) from error


def _parse_missing(
    engine: Engine,
    task: SentenceTask,
    shards: Iterable[list[Row]],
    cache: TaskCache,
    runner: RunnerSettings,
    sentences: int,
) -> None:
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
            closing(engine.parse(task, plan(), runner)) as finished,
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


@dataclass
class Failures:
    stage: str
    sentences: int
    """In the whole stage, so that it stops as soon as it cannot end within its share."""
    max_share: float
    count: int = 0
    _reasons: Counter[str] = field(default_factory=Counter)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for reason in map(reason_of, filter(has_failed, outcomes)):
            self.count += 1
            if reason in self._reasons or len(self._reasons) < _MOST_REASONS:
                self._reasons[reason] += 1
        if self.count and self.count / self.sentences > self.max_share:
            raise ModelError(
                f"{self.stage} failed on at least {self.count:,} of {self.sentences:,} sentences, "
                f"more than runner.max_failed_share ({self.max_share:g}) allows. "
                f"Most often: {self.commonest_reason}",
                "check that the parser suits these texts, or raise runner.max_failed_share to "
                "leave this view empty for them.",
            )

    @property
    def commonest_reason(self) -> str:
        return self._reasons.most_common(1)[0][0]
