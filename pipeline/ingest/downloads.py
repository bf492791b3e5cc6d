"""A benchmark's files: from its pinned addresses or a local mirror, checked by hash."""

import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cmvfuse.errors import InputError
from cmvfuse.system.fetching import FETCH_ERRORS, fetch
from cmvfuse.system.files import local_cache, replacing, sha256_of

DOWNLOADS = "downloads.json"
MIRROR = "CMVFUSE_DATA_MIRROR"


class Download(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url: str = Field(pattern=r"^https?://")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    mirror: Path
    """Where the file lies within a mirror."""


def read_downloads(path: Path) -> dict[str, Download]:
    """A benchmark's list, by split."""
    try:
        return TypeAdapter(dict[str, Download]).validate_json(path.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def obtain(download: Download) -> Path:
    """The file on this machine. A download is kept, so later runs need no network."""
    if mirror := os.environ.get(MIRROR):
        path = Path(mirror) / download.mirror
        if not path.is_file():
            raise InputError(f"{path} is missing", f"put {download.url} there, or unset {MIRROR}.")
        _verify(path, download, path)
        return path
    path = local_cache() / "datasets" / download.sha256[:16] / download.mirror.name
    if not path.is_file() or sha256_of(path) != download.sha256:
        with replacing(path) as partial:
            _fetch(download, partial)
            _verify(partial, download, download.url)
    return path


def _fetch(download: Download, path: Path) -> None:
    try:
        fetch(download.url, path)
    except FETCH_ERRORS as error:
        raise InputError(
            f"{download.url} could not be downloaded: {error}",
            f"check the network, or set {MIRROR} to a folder that holds {download.mirror}.",
        ) from None


def _verify(path: Path, download: Download, origin: object) -> None:
    if (found := sha256_of(path)) != download.sha256:
        raise InputError(
            f"{origin} is not the pinned file: its SHA-256 is {found}, not {download.sha256}",
            f"fetch it again from {download.url}",
        )
