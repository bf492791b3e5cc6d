"""What a per-sentence stage tells the runner about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from cmvfuse.formats.records import Row

Parser = Callable[[list[Row]], list[Row | None]]
"""Turns rows into the stage's columns (less `id`), in order, with None for a sentence it failed on.

It gets up to a few hundred rows at once and batches them by length itself.
"""


@dataclass(frozen=True)
class SentenceTask:
    """A parser that is not loaded yet. Making one is cheap: it imports no torch."""

    stage: str
    identity: str
    """A hash of the weights, the code's revision and the settings that change the output."""
    settings: dict[str, Any]
    """The stage's section of `params.yaml`, from which `predict` makes the same task."""
    schema: pa.Schema
    load: Callable[[], Parser]
    """Picklable, so that each worker can call it once."""
    reads: tuple[str, ...] = ("words",)
    """The columns that the parser sees. With `identity`, they are the cache's key."""
    cacheable: bool = True
    """False where looking a sentence up costs as much as the work itself."""
