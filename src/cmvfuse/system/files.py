"""Writing files whole or not at all, and naming things by their content."""

import glob
import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_NO_CONTENT = ("__pycache__", "README.md", "checksums.json")


@contextmanager
def replacing(path: Path, access: tuple[int, int] | None = None) -> Iterator[Path]:
    """Yield a temporary file, which becomes `path` if the block succeeds.

    `access` is its group and mode: by default those of the file that it replaces, or of a new file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex}.partial")
    try:
        partial.touch(0o600 if access or path.exists() else 0o666, exist_ok=False)
        like = (path if path.exists() else partial).stat()
        yield partial
        # Set afterwards, since safetensors puts a file of mode 600 in its place.
        set_access(partial, *access or (like.st_gid, stat.S_IMODE(like.st_mode)))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(path: Path) -> None:
    """What `replacing` left when it was killed. Only for a caller that alone writes `path`."""
    for partial in path.parent.glob(f".{glob.escape(path.name[:100])}.{'?' * 32}.partial"):
        with suppress(OSError):
            partial.unlink()


def set_access(path: Path, group: int, mode: int) -> None:
    """As far as is allowed: someone else may own it, and some file systems keep no modes."""
    try:
        if path.stat().st_gid != group:
            os.chown(path, -1, group)
    except OSError:
        mode &= ~stat.S_IRWXG  # Those rights were meant for another group.
    with suppress(OSError):
        path.chmod(mode)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block succeeds."""
    partial = path.with_name(f".{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # What a killed run left.
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():
            shutil.rmtree(path)
        partial.replace(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest_values(*values: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_path(path: Path) -> str:
    """A short hash of a file's bytes, or of a folder's names and bytes, less notes and bytecode."""
    if path.is_file():
        return sha256_of(path)[:16]
    return digest_values(
        {
            child.name: digest_path(child)
            for child in path.iterdir()
            if child.name not in _NO_CONTENT and not child.name.startswith(".")
        }
    )


def local_cache() -> Path:
    """This user's folder for downloads and parses. It holds reviews' words, so it is private."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cmvfuse"
    with suppress(OSError):  # A place that cannot be written to is explained by whatever writes.
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.chmod(0o700)
    return folder
