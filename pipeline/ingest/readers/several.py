"""Several files, or a folder of Parquet, as one input."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text
from cmvfuse.pipeline.ingest.readers.formats.table import FORMATS
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.reading import read_texts
from cmvfuse.pipeline.ingest.readers.spool import Spool

FILE_COLUMN = "file"

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Part(NamedTuple):
    path: Path
    columns: dict[str, str | None]
    """What its place says of its texts: which file they are in, and a folder's partitions."""


def list_parts(paths: Sequence[Path]) -> list[Part]:
    """The files as given, with each folder's Parquet files in the order of their names."""
    if len(paths) == 1 and not paths[0].is_dir():
        return [Part(paths[0], {})]
    parts = []
    for path in paths:
        parts += _in_folder(path) if path.is_dir() else [Part(path, {FILE_COLUMN: str(path)})]
    return parts


def checked_parts(parts: Iterable[Part], options: ReadOptions) -> Spool[Text]:
    """Check every file, in flat memory, before giving the texts."""
    return Spool(
        replace(text, columns=_joined(text, part)) if part.columns else text
        for part in parts
        for text in read_texts(part.path, options)
    )


def _joined(text: Text, part: Part) -> dict[str, object]:
    columns = dict(text.columns)
    if FILE_COLUMN in columns:
        name = FILE_COLUMN
        while name in columns:
            name = f"input_{name}"
        columns[name] = columns.pop(FILE_COLUMN)
    return columns | {name: value for name, value in part.columns.items() if name not in columns}


def _in_folder(folder: Path) -> list[Part]:
    if parts := list(_parquet_files(folder)):
        return parts
    raise InputError(
        f"{folder} is a folder without Parquet files that have rows",
        f"name the files to read, as in {folder / '*.csv'}.",
    )


def _parquet_files(folder: Path) -> Iterator[Part]:
    """As Spark and Arrow write them: `shop=north/part-0.parquet`, beside `_SUCCESS` and such."""
    for path in sorted(folder.rglob("*")):
        names = path.relative_to(folder).parts
        if any(name.startswith((".", "_")) for name in names):
            continue
        if path.suffix.lower()[1:] in FORMATS["parquet"][1] and path.is_file() and _has_rows(path):
            pairs = (map(unquote, name.split("=", 1)) for name in names[:-1] if "=" in name)
            partitions = {key: None if value == _NO_PARTITION else value for key, value in pairs}
            yield Part(path, partitions | {FILE_COLUMN: str(path)})


def _has_rows(path: Path) -> bool:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        return parquet.read_metadata(path).num_rows > 0
    except OSError, pa.ArrowException:
        return True  # For the reader to report.
