"""A parse stage that reads its answers from files."""

import functools
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.pipeline.runner.task import Device, Parser, SentenceTask
from cmvfuse.system.files import digest_path, digest_values


def imported_task(
    stage: str, path: Path, settings: dict[str, Any], columns: pa.Schema
) -> SentenceTask:
    """Answer for `stage` from a file or folder of parses. A sentence that they lack fails."""
    return SentenceTask(
        stage=stage,
        identity=digest_values("imported", 1, stage, digest_path(path)),
        settings=settings,
        columns=columns,
        load=functools.partial(_load, stage, path.resolve()),
        cacheable=False,
    )


def _load(stage: str, path: Path, device: Device) -> Parser:
    from cmvfuse.pipeline.imported.parser import load_parser

    return load_parser(stage, path)
