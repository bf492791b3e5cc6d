"""A hash of the code and bundled weights that each stage depends on, by `dvc.yaml`.

A project has no source files for DVC to watch, so it watches these. The sentence cache's keys hold
them too.
"""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from cmvfuse.errors import SettingsError
from cmvfuse.system.files import digest_path, digest_values

REVISIONS = Path("revisions.yaml")
TEMPLATES = Path(__file__).with_name("templates")

_PACKAGE = Path(__file__).parents[1]


@cache
def template_stages() -> dict[str, Any]:
    return yaml.safe_load((TEMPLATES / "dvc.yaml.in").read_bytes())["stages"]


def stage_sources() -> dict[str, list[str]]:
    """Each stage's dependencies that are part of the package."""
    return {
        name: [path for path in stage["deps"] if path.startswith(("pipeline", "model", "src/"))]
        for name, stage in template_stages().items()
    }


@cache
def _source_digest(path: str) -> str:
    return digest_path(_PACKAGE / path.removeprefix("src/cmvfuse/"))


def stage_revision(stage: str) -> str:
    return digest_values(list(map(_source_digest, stage_sources().get(stage, []))))


def installed_revisions() -> dict[str, str]:
    return {stage: stage_revision(stage) for stage in stage_sources()}


def check_revisions() -> None:
    """Refuse to record one release's output under another's name."""
    if REVISIONS.exists() and yaml.safe_load(REVISIONS.read_bytes()) != installed_revisions():
        raise SettingsError(
            f"{REVISIONS} was written by another release of cmvfuse",
            "run `cmvfuse init .`, then `dvc repro`, which reruns the stages that changed.",
        )
