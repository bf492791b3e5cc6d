"""The pipeline's stages, run in memory, for `analyze`, `predict` and `explain`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cmvfuse.errors import ModelError
from cmvfuse.formats.records import Row, Text
from cmvfuse.formats.shards import Provenance
from cmvfuse.pipeline.biaffine.loading import SharedParsers
from cmvfuse.pipeline.imported.formats import holds_parses
from cmvfuse.pipeline.runner.cache.lookup import open_cache
from cmvfuse.pipeline.runner.parsing import LoadedTask
from cmvfuse.pipeline.runner.task import Device, find_stage
from cmvfuse.settings import Settings
from cmvfuse.settings.pipeline import CHUNK_SENTENCES
from cmvfuse.system.heap import release_freed_memory
from cmvfuse.system.progress import note
from cmvfuse.views import VIEW_OF_STAGE

_VIEW_COLUMNS = [column for name in VIEW_OF_STAGE for column in find_stage(name).columns.names]
_FIRST_CHUNK, _LARGEST_CHUNK = 1_000, 100_000
"""In characters. A small first chunk gives an early result; large ones fill the batches."""
_SHARED_SENTENCES = 8 * CHUNK_SENTENCES
"""The most whose encoder states are kept from stage to stage. One text may hold any number."""
_SUCCESSORS = {
    "a35f7c07d9e42244": "1e5ae3fdd30fa795",  # parse_dependency
    "2c4fdcc6d102772b": "1bba74147d841391",  # parse_constituency
    "6a504aa223331a36": "522e8a3ff4281ef8",  # parse_amr, direct
}
"""The identities of 0.1.0's bundled parsers, and of the heads that serve their models as well."""


class Analyzer:
    """The stages of every view that is on. Parsers load when they are first needed."""

    def __init__(
        self, settings: Settings, table: Path, *, cache: bool, device: Device = None
    ) -> None:
        tasks = [
            find_stage(name).make_task(settings, table)
            for name, view in VIEW_OF_STAGE.items()
            if getattr(settings.views, view.name)
        ]
        store = open_cache() if cache else None
        self._parsers = SharedParsers()
        self._stages = [LoadedTask(self._parsers.share(task), store, device) for task in tasks]
        self.provenance: Provenance = {task.stage: {"identity": task.identity} for task in tasks}

    def add_views(self, sentences: Iterable[Row]) -> list[Row]:
        """The sentences with every stage's columns, which are null where a view is off."""
        rows = [dict.fromkeys(_VIEW_COLUMNS) | row for row in sentences]
        for start in range(0, len(rows), _SHARED_SENTENCES):
            self._add_views(rows[start : start + _SHARED_SENTENCES])
        if len(rows) > CHUNK_SENTENCES:  # A call for a few sentences must stay quick.
            release_freed_memory()
        return rows

    def _add_views(self, rows: list[Row]) -> None:
        try:
            for stage in self._stages:
                for row, columns in zip(rows, stage.apply(rows), strict=True):
                    row |= columns
        finally:
            self._parsers.forget()

    @property
    def failures(self) -> Counter[str]:
        """How many sentences each stage has failed on."""
        return Counter({stage.task.stage: stage.failed for stage in self._stages})

    def report_failures(self) -> None:
        report_failures(self.failures)


def report_failures(failures: Counter[str]) -> None:
    for stage in VIEW_OF_STAGE:
        if failures[stage]:
            note(f"{stage} failed on {failures[stage]} sentences; that view is empty.")


def for_new_text(settings: Settings) -> Settings:
    """Parses made elsewhere hold no new sentence, so the bundled parser takes their place."""
    defaults, changes = Settings(), {}
    for stage in ("parse_dependency", "parse_constituency", "parse_amr"):
        path = getattr(settings, stage).path
        if path is not None and not path.exists():
            raise ModelError(
                f"the model was trained with {path} for {stage}, which is not here",
                "run this in the model's project, or copy that path along with the model.",
            )
        if path is not None and holds_parses(path):
            changes[stage] = getattr(defaults, stage)
    return settings.model_copy(update=changes)


def with_successors(trained_on: Provenance) -> Provenance:
    """A model's provenance, with today's bundled parser in the place of those that it replaced."""
    return {
        stage: made | {"identity": _SUCCESSORS.get(made["identity"], made["identity"])}
        for stage, made in trained_on.items()
    }


def in_chunks(texts: Iterable[Text], *, early: bool) -> Iterator[list[Text]]:
    """Consecutive texts, in chunks of bounded size. With `early`, the first is small."""
    chunk, size, room = [], 0, _FIRST_CHUNK if early else _LARGEST_CHUNK
    for text in texts:
        chunk.append(text)
        size += len(text.text) + 1
        if size >= room:
            yield chunk
            chunk, size, room = [], 0, _LARGEST_CHUNK
    if chunk:
        yield chunk
