"""What a per-sentence stage tells the runner about itself, and what becomes of each sentence."""

import hashlib
import json
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import CmvfuseError, ModelError
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row
from cmvfuse.project.revisions import stage_revision
from cmvfuse.settings import Settings
from cmvfuse.system.files import digest_values
from cmvfuse.system.process import undoing_import_effects
from cmvfuse.views import VIEW_OF_STAGE

Device = str | None
"""Such as "cpu" or "cuda"; None takes a GPU if there is one."""

Parser = Callable[[list[Row]], list[Row | None]]
"""Turns rows into the stage's columns, in order, with None for a sentence it failed on.

It gets up to a few hundred rows at once and batches them by length itself.
"""

Key = bytes
"""A hash of all that a parser sees of a sentence."""

Outcome = str
"""JSON: the stage's columns; `null` if the parser gave up; or the message of what it raised.

Fresh results take the same form as cached ones, so a warm cache cannot change a stage's output.
"""

KEY_BYTES = 16

encode = json.JSONEncoder(separators=(",", ":"), sort_keys=True).encode


@dataclass(frozen=True)
class SentenceTask:
    """A parser that is not loaded yet. Making one is cheap: it imports no torch."""

    stage: str
    identity: str
    """A hash of the weights and settings. Shards and models store it, so it must keep its form."""
    settings: dict[str, Any]
    """The stage's section of `params.yaml`, from which `predict` makes the same task."""
    columns: pa.Schema
    load: Callable[[Device], Parser]
    """Picklable, so that each worker can call it once."""
    reads: tuple[str, ...] = ("words",)
    """The columns that the parser sees."""
    cacheable: bool = True
    """False where looking a sentence up costs as much as the work itself."""
    conditions: Callable[[Device], dict[str, Any]] | None = None
    """What else decides the output on this machine: precision, hub revisions, libraries."""

    def cache_identity(self, device: Device = None) -> str:
        """Stands for all that decides a sentence's parse here, but for the sentence."""
        with loading_parser(self.stage):
            conditions = self.conditions and self.conditions(device)
        return f"{self.identity}-{digest_values(stage_revision(self.stage), conditions)}"


@dataclass(frozen=True)
class SentenceStage:
    """The pipeline's side of a row in `cmvfuse.views`."""

    out: Path
    columns: pa.Schema
    """What it adds to each sentence."""
    make_task: Callable[[Settings, Path], SentenceTask]
    """Takes the settings, and the folder of the project's or the model's knowledge table."""
    inputs: Sequence[Path] = (layout.SENTENCES,)
    report: Callable[[Iterable[pa.Table]], dict[str, float]] = lambda shards: {}
    """Figures for `reports/STAGE.json`, from its shards with its inputs' columns beside them."""
    shard_columns: Sequence[pa.Field] = ()
    """What `build_features` stores for the model."""
    to_shard: Callable[[Row], Row] = lambda row: {}
    """Makes those of `shard_columns` that are not among `columns` already."""


def find_stage(name: str) -> SentenceStage:
    return pkgutil.resolve_name(VIEW_OF_STAGE[name].stages[name])


def library_versions(*names: str) -> dict[str, str]:
    """Less the build, such as `+cpu`."""
    return {name: version(name).partition("+")[0] for name in names}


@contextmanager
def loading_parser(stage: str) -> Iterator[None]:
    """Explain a failure. A parser's libraries are first imported here, so undo their effects."""
    try:
        with undoing_import_effects():
            yield
    except CmvfuseError:
        raise
    except Exception as error:
        raise ModelError(
            f"{stage} cannot load its parser: {describe(error)}",
            f"check the settings under {stage}, and the files that they name.",
        ) from error


def describe(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}".removesuffix(": ")


def name_sentences(rows: Iterable[Row], reads: tuple[str, ...]) -> tuple[list[Key], dict[Key, Row]]:
    """Each row's key, and the distinct sentences, cut down to the columns in `reads`."""
    keys, sentences = [], {}
    for row in rows:
        seen = {name: row[name] for name in reads}
        key = hashlib.blake2b(encode(seen).encode(), digest_size=KEY_BYTES).digest()
        keys.append(key)
        sentences[key] = seen
    return keys, sentences


def has_failed(outcome: Outcome) -> bool:
    return not outcome.startswith("{")


def has_raised(outcome: Outcome) -> bool:
    """Such a sentence is tried again by every run: the fault may have been the machine's."""
    return outcome.startswith('"')


def reason_of(failure: Outcome) -> str:
    return json.loads(failure) or "the parser gave no result"


def columns_of(outcome: Outcome, names: list[str]) -> Row:
    return dict.fromkeys(names) if has_failed(outcome) else json.loads(outcome)
