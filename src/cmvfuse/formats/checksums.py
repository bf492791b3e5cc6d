"""A folder's list of its files, by which a missing or damaged one is noticed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cmvfuse.errors import StorageError
from cmvfuse.system.files import read_json, replacing_folder, sha256_of, write_json

CHECKSUMS = "checksums.json"

_FIX = "copy it again; or, if a stage made it, run `dvc repro`."


def write_checksums(folder: Path, *names: str) -> None:
    """List these files, or else all."""
    everything = (path for path in folder.rglob("*") if path.is_file() and path.name != CHECKSUMS)
    files = sorted([folder / name for name in names] or everything)
    listed = {path.relative_to(folder).as_posix(): sha256_of(path) for path in files}
    write_json(folder / CHECKSUMS, listed)


@contextmanager
def writing_with_checksums(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which gets its list and becomes `path` if the block succeeds."""
    with replacing_folder(path) as partial:
        yield partial
        write_checksums(partial)


def verify_checksums(folder: Path, *, under: str = "") -> list[Path] | None:
    """Check the listed files whose names begin with `under`, and return them.

    None means that there is no list, as in a folder of format 1.
    """
    if not (folder / CHECKSUMS).exists():
        return None
    try:
        listed = dict(read_json(folder / CHECKSUMS))
    except ValueError, TypeError:
        raise damaged(folder, f"{CHECKSUMS} cannot be read") from None
    names = [name for name in listed if name.startswith(under)]
    for name in names:
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if sha256_of(folder / name) != listed[name]:
            raise damaged(folder, f"{name} does not match its checksum")
    return list(map(Path, names))


def damaged(folder: Path, cause: object) -> StorageError:
    return StorageError(f"{folder} is damaged: {cause}", _FIX)
