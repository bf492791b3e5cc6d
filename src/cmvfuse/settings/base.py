"""What every section of `params.yaml` has in common."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer

from cmvfuse.formats.layout import NO_PATH


class Section(BaseModel):
    """Frozen, typed, and closed to unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def _none_if_unused(value: Any) -> Any:
    return None if str(value) == NO_PATH.as_posix() else value


OwnPath = Annotated[
    Path | None,
    BeforeValidator(_none_if_unused),
    PlainSerializer(lambda path: (path or NO_PATH).as_posix(), when_used="json"),
]
"""A file or folder that the user brings. DVC watches it, so an edit reruns the stage."""
