"""Which files make up a data set, and how each is to be read."""

import difflib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.layout import DATASETS
from cmvfuse.formats.records import POLARITIES
from cmvfuse.pipeline.ingest.downloads import DOWNLOADS, obtain, read_downloads
from cmvfuse.pipeline.ingest.readers import ReadOptions
from cmvfuse.settings.pipeline import IngestSettings
from cmvfuse.system.progress import note

SPLITS = ("train", "dev", "test")

_SPLIT_OF = {split: split for split in SPLITS} | {
    "training": "train",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
}
_NOTES = ("readme", "license", "licence", "thumbs", "desktop")
EXTRA_TESTS = {
    "arts": ReadOptions(skip_invalid=True),  # A few of its terms are not in their sentence.
    "implicit": ReadOptions(only_implicit=True),
}


@dataclass(frozen=True)
class DataFile:
    path: Path
    options: ReadOptions


def find_files(name: str, settings: IngestSettings, *, trains: bool = True) -> dict[str, DataFile]:
    """A data set's files: `train`, and where it has them `dev`, `test` and the extra tests.

    Unless it `trains`, only those that are scored. A single file is then the test.
    """
    folder = DATASETS / name
    if not name or not folder.is_dir():
        raise _unknown(name)
    if (folder / DOWNLOADS).is_file():
        downloads = read_downloads(folder / DOWNLOADS)
        files = {
            split: DataFile(obtain(downloads[split]), _benchmark_options(split, settings))
            for split in (SPLITS + settings.extra_tests if trains else SPLITS[1:])
            if split in downloads
        }
    else:
        options = ReadOptions(
            settings.encoding,
            settings.columns,
            settings.labels,
            settings.skip_invalid,
            classes=settings.classes,
        )
        files = {split: DataFile(path, options) for split, path in _own_files(folder).items()}
    if not trains and (own := files.pop("train", None)):
        files = files or {"test": own}
    if (not trains and files) or "train" in files:
        return files
    raise InputError(
        f"{folder} has no training file",
        "name it in `ingest.extra_tests`, which only scores a data set."
        if (folder / DOWNLOADS).is_file()
        else "put one labelled file there, or name the files train.*, dev.* and test.*.",
    )


def _benchmark_options(split: str, settings: IngestSettings) -> ReadOptions:
    """The user's labels say here only what becomes of a polarity that is not among the classes."""
    lacking = set(POLARITIES) - set(settings.classes)
    labels = {label: name for label, name in settings.labels.items() if label.lower() in lacking}
    return replace(EXTRA_TESTS.get(split, ReadOptions()), labels=labels, classes=settings.classes)


def _own_files(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    others = []
    for path in sorted(folder.iterdir()):
        stem = path.name.partition(".")[0].lower()
        # Excel keeps a ~$ file beside an open workbook, and DVC a .dvc file beside a tracked one.
        if not stem or stem in _NOTES or stem.startswith("~$") or path.suffix == ".dvc":
            continue
        split = _SPLIT_OF.get(stem)
        if split is None or not path.is_file():
            others.append(path)
        elif found.setdefault(split, path) != path:
            raise InputError(f"{found[split]} and {path} are both the {split} file", "remove one.")
    files = [path for path in others if path.is_file()]
    if not found and len(files) > 1:
        found = _by_words_in_names(files)
    if len(found) == 1 and not files:
        found = {"train": found.popitem()[1]}
    elif "train" not in found and len(files) == 1:
        found["train"] = files[0]
    elif "train" not in found and files:
        raise InputError(
            f"{folder} holds several files: {', '.join(path.name for path in files)}",
            "keep one, or name them train.*, dev.* and test.*.",
        )
    for path in others:
        if path not in found.values():
            note(f"{path} is not read: only train.*, dev.* and test.* are")
    return {split: found[split] for split in SPLITS if split in found}


def _by_words_in_names(files: list[Path]) -> dict[str, Path]:
    """Published sets name theirs as in `train_triplets.txt`. Empty unless each name is clear."""
    found = {}
    for path in files:
        words = re.findall("[a-z]+", path.name.lower())
        splits = {_SPLIT_OF[word] for word in words if word in _SPLIT_OF}
        if len(splits) == 1:
            found[splits.pop()] = path
    return found if len(found) == len(files) and "train" in found else {}


def _unknown(name: str) -> SettingsError:
    known = sorted(path.name for path in DATASETS.glob("*") if path.is_dir())
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"there are: {', '.join(known) or 'none'}."
    return SettingsError(
        f'there is no data set "{name}"; {hint}',
        f"name one of those, or put a labelled file in {DATASETS / name}/.",
    )
