"""A parse stage that reads its answers from files."""

import functools
from pathlib import Path
from typing import Any

from cmvfuse.formats import schema
from cmvfuse.pipeline.imported.formats import holds_parses
from cmvfuse.pipeline.runner.task import Parser, SentenceTask
from cmvfuse.system.files import digest_path, digest_values

__all__ = ["holds_parses", "imported_task"]

REVISION = 1

_SCHEMAS = {
    "parse_dependency": schema.DEPENDENCY,
    "parse_constituency": schema.CONSTITUENCY,
    "parse_amr": schema.AMR,
}


def imported_task(stage: str, path: Path, settings: dict[str, Any]) -> SentenceTask:
    """Answer for `stage` from a file or folder of parses. A sentence that they lack fails."""
    return SentenceTask(
        stage=stage,
        identity=digest_values("imported", REVISION, stage, digest_path(path)),
        settings=settings,
        schema=_SCHEMAS[stage],
        load=functools.partial(_load, stage, path.resolve()),
        cacheable=False,
    )


def _load(stage: str, path: Path) -> Parser:
    from cmvfuse.pipeline.imported.parser import load_parser

    return load_parser(stage, path)
