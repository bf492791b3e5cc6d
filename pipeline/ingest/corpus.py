"""From data sets' files to the splits that a run trains and is scored on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row, Text
from cmvfuse.pipeline.ingest.datasets import SPLITS, DataFile
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.pipeline.ingest.splitting import assign_splits, text_key
from cmvfuse.settings.pipeline import IngestSettings
from cmvfuse.system.progress import with_progress


class Segmented(NamedTuple):
    """A text's sentences, and the keys by which it and they are known in other splits."""

    key: int
    rows: list[Row]
    row_keys: list[int]

    @property
    def labels(self) -> list[str | None]:
        return [aspect["polarity"] for row in self.rows for aspect in row["aspects"]]


@dataclass
class Dataset:
    """One data set in splits, with what was noticed on the way."""

    splits: dict[str, Spool[Segmented]]
    made: list[str] = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)


def load_dataset(name: str, files: Mapping[str, DataFile], settings: IngestSettings) -> Dataset:
    """Read a data set, and make the splits that it lacks. Pooling plays no part in this."""
    tallies = {split: Counter[str]() for split in files}
    texts = {  # Every file is checked before any is segmented.
        split: Spool(_labelled_texts(file, tallies[split])) for split, file in files.items()
    }
    splits = {split: Spool(_segment(texts[split], name, tallies[split])) for split in files}
    keys = {split: {text.key for text in splits[split]} for split in SPLITS if split in splits}
    report = {
        "files": {
            split: {"name": file.path.name, "texts": len(texts[split])}
            | ({"duplicates": len(texts[split]) - len(keys[split])} if split in keys else {})
            | {"notes": dict(+tallies[split])}
            for split, file in files.items()
        },
        "shared_texts": {f"{a} and {b}": len(keys[a] & keys[b]) for a, b in combinations(keys, 2)},
    }
    wanted = {"dev": settings.dev_share, "test": settings.test_share}
    shares = {split: share for split, share in wanted.items() if share and split not in files}
    shares = shares if "train" in files else {}
    if shares:
        splits |= _make_splits(splits["train"], shares, settings.seed, files["train"])
    return Dataset(splits, list(shares), report | {"made_splits": list(shares)})


def _labelled_texts(file: DataFile, tally: Counter[str]) -> Iterator[Text]:
    has_labels = has_aspects = False
    for text in read_texts(file.path, file.options, tally):
        has_aspects |= bool(text.aspects)
        has_labels |= any(aspect.polarity for aspect in text.aspects)
        if text.aspects or not file.options.only_implicit:
            yield text
    if not has_labels:
        role = "polarity" if has_aspects else "aspect"
        raise InputError(
            f"{file.path}: no {'aspect has a label' if has_aspects else 'text has an aspect'}",
            f"add a column named {role}, or set `ingest.columns: {{{role}: NAME}}` in params.yaml.",
        )


def _segment(texts: Spool[Text], source: str, tally: Counter[str]) -> Iterator[Segmented]:
    for text in with_progress(f"ingest {source}", texts, len(texts)):
        key, rows = text_key(text.text), text_rows(text, source, tally)
        tally["texts without words"] += not rows
        row_keys = [key] if len(rows) == 1 else [text_key(row["sentence"]) for row in rows]
        yield Segmented(key, rows, row_keys)


def _make_splits(
    texts: Spool[Segmented], shares: dict[str, float], seed: int, file: DataFile
) -> dict[str, Spool[Segmented]]:
    shares = {"train": 1 - sum(shares.values())} | shares
    assigned = assign_splits(
        ((text.key, text.labels) for text in texts), shares, seed, file.options.classes
    )
    splits = {
        split: Spool(text for text in texts if assigned[text.key] == split) for split in shares
    }
    for split, part in splits.items():
        if not any(any(text.labels) for text in part):
            raise InputError(
                f"{file.path} has too few different labelled texts to make a {split} split",
                "add texts, or change `ingest.dev_share` and `ingest.test_share`.",
            )
    return splits


class PooledSplits:
    """A data set and those pooled with it, as one set of splits.

    Where a sentence would stand on both sides of a line that we drew, by making a split or by
    pooling, the side that is scored keeps it. The user's own splits stay as they were given.
    """

    def __init__(self, datasets: Mapping[str, Dataset]) -> None:
        own = next(iter(datasets.values()))
        self._parts: dict[str, list[Spool[Segmented]]] = {}
        for name, dataset in datasets.items():
            test = "test" if dataset is own else f"test-{name}"
            dev = "dev" if "train" in dataset.splits else f"dev-{name}"
            for split, texts in dataset.splits.items():
                renamed = {"train": "train", "dev": dev, "test": test}.get(split)
                self._parts.setdefault(renamed or f"{test}-{split}", []).append(texts)

        def held(split: str) -> set[int]:
            pooled = sum("train" in dataset.splits for dataset in datasets.values()) > 1
            return _keys(
                dataset.splits.get(split, ())
                for dataset in datasets.values()
                if pooled or dataset is not own or split in own.made
            )

        test_keys = held("test")
        self._barred = {"train": [test_keys, held("dev")], "dev": [test_keys]}
        self.dropped = Counter[str]()
        """For each split, the sentences left out because a scored split holds them."""

    @property
    def splits(self) -> list[str]:
        return sorted(self._parts, key=lambda name: (name != "train", name))

    def rows(self, split: str) -> Iterator[Row]:
        """The split's rows of `schema.SENTENCES`."""
        barred = self._barred.get(split, [])
        count = 0
        for index, text in enumerate(text for part in self._parts[split] for text in part):
            for row, key in zip(text.rows, text.row_keys, strict=True):
                if any(key in keys or text.key in keys for keys in barred):
                    self.dropped[split] += 1
                else:
                    yield {"id": count, "text_index": index} | row
                    count += 1


def _keys(parts: Iterable[Iterable[Segmented]]) -> set[int]:
    return {key for part in parts for text in part for key in (text.key, *text.row_keys)}
