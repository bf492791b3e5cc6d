"""A per-sentence task applied to a folder of shards.

A first pass parses what the cache lacks, and a second writes the shards from the cache. Each holds
one shard in memory at a time.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import StorageError
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row
from cmvfuse.formats.shards import list_shards, read_joined, write_shard
from cmvfuse.pipeline.runner.cache import TaskCache, open_cache
from cmvfuse.pipeline.runner.failures import Failures
from cmvfuse.pipeline.runner.filling import fill_cache
from cmvfuse.pipeline.runner.memory import LoadedTask
from cmvfuse.pipeline.runner.outcomes import Outcome, columns_of, name_sentences
from cmvfuse.pipeline.runner.parsing import own_columns
from cmvfuse.pipeline.runner.task import SentenceTask
from cmvfuse.settings.runner import RunnerSettings
from cmvfuse.system.files import replacing_folder, write_json
from cmvfuse.system.progress import note, progress_bar

_Lookup = Callable[[pa.Table], list[Outcome]]


def run_stage(
    task: SentenceTask | None,
    *,
    stage: str,
    schema: pa.Schema,
    inputs: Sequence[Path],
    out: Path,
    runner: RunnerSettings,
) -> dict[str, Any]:
    """Write a shard to `out` for each of the inputs', and return the report that is written too.

    Without a task the view is off, and its columns are null.
    """
    shards = sorted({shard for folder in inputs for shard in list_shards(folder)})
    sentences = sum(table.num_rows for table in _tables(inputs, shards))
    failures = Failures(stage, sentences, runner.max_failed_share)
    made_by = {
        "identity": task.identity if task else "off",
        "settings": task.settings if task else {},
    }
    names = own_columns(schema).names
    report_path = layout.REPORTS / f"{stage}.json"

    with (
        _from_scratch(out, report_path),
        _prepare(task, _tables(inputs, shards), runner, sentences) as look_up,
        replacing_folder(out) as partial,
        progress_bar(f"{stage}: writing", sentences) as advance,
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
            write_shard(partial / shard, result, provenance | {stage: made_by})
            advance(len(rows))
        report = {
            "sentences": sentences,
            "parsed": sentences - failures.count if task else 0,
            "failed": failures.count,
        }
        write_json(report_path, report)
    if failures.count:
        note(
            f"{stage} failed on {failures.count:,} of {sentences:,} sentences, whose view is "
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
    with closing(TaskCache(open_cache(), task, sentences)) as cache:
        fill_cache(task, map(rows_of, tables), cache, runner, sentences)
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
