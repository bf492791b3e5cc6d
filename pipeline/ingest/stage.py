"""The `ingest` stage."""

from collections.abc import Iterable, Iterator
from typing import Any

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats import layout, schema, shards
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.ingest.corpus import PooledSplits, load_dataset
from cmvfuse.pipeline.ingest.datasets import EXTRA_TESTS, DataFile, find_files
from cmvfuse.settings import Settings
from cmvfuse.system.files import digest_path, digest_values, write_json
from cmvfuse.system.progress import note


def run(settings: Settings) -> None:
    files = _files(settings)
    datasets = {name: load_dataset(name, found, settings.ingest) for name, found in files.items()}
    corpus = PooledSplits(datasets)
    used = {"dataset": settings.dataset} | settings.ingest.model_dump(mode="json")
    digests = {
        name: {split: digest_path(file.path) for split, file in found.items()}
        for name, found in files.items()
    }
    provenance = {"ingest": {"identity": digest_values(digests, used), "settings": used}}

    figures, classes = {}, settings.ingest.classes
    counted = ("texts", "sentences", *classes, "unlabelled", "opinions")
    with writing_with_checksums(layout.SENTENCES) as out:
        for split in corpus.splits:
            counts = figures[split] = dict.fromkeys(counted, 0)
            rows = _counted(corpus.rows(split), counts)
            shards.write_split(out, split, rows, schema.SENTENCES, provenance)
            counts["shared_sentences_dropped"] = corpus.dropped[split]
            if not any(counts[polarity] for polarity in classes):
                raise InputError(
                    f"every labelled sentence of the {split} split is also in a split that is "
                    "scored",
                    "add texts that differ from each other.",
                )

    report = {"splits": figures, "datasets": {name: data.report for name, data in datasets.items()}}
    write_json(layout.REPORTS / "ingest.json", report)
    for line in _summary(report, classes):
        note(line)


def _files(settings: Settings) -> dict[str, dict[str, DataFile]]:
    names = dict.fromkeys((settings.dataset, *settings.ingest.pool))
    files = {name: find_files(name, settings.ingest) for name in names}
    for test in settings.ingest.extra_tests:
        if test not in EXTRA_TESTS:
            if test not in files:
                files[test] = find_files(test, settings.ingest, trains=False)
        elif not any(test in found for found in files.values()):
            raise SettingsError(
                f"ingest.extra_tests: there is no {test} test for {' or '.join(names)}",
                "use it with rest14 or laptop14, or remove it.",
            )
    return files


def _counted(rows: Iterable[Row], counts: dict[str, int]) -> Iterator[Row]:
    previous = None
    for row in rows:
        counts["texts"] += row["text_index"] != previous
        counts["sentences"] += 1
        counts["opinions"] += len(row["opinions"])
        previous = row["text_index"]
        for aspect in row["aspects"]:
            counts[aspect["polarity"] or "unlabelled"] += 1
        yield row


def _summary(report: dict[str, Any], classes: tuple[str, ...]) -> Iterator[str]:
    for name, dataset in report["datasets"].items():
        for file in dataset["files"].values():
            if file.get("duplicates"):
                yield f"{name}: duplicate texts in {file['name']}: {file['duplicates']:,}"
        for pair, count in dataset["shared_texts"].items():
            if count:
                yield f"{name}: texts shared between the given {pair} splits: {count:,}"
        if dataset["made_splits"]:
            yield f"{name}: made {' and '.join(dataset['made_splits'])} from the training file"
    for split, counts in report["splits"].items():
        shown = [(name, n) for name, n in counts.items() if n or name in classes]
        yield f"{split}: " + ", ".join(_counted_as(name, n, classes) for name, n in shown)


def _counted_as(name: str, count: int, classes: tuple[str, ...]) -> str:
    """A class may be a number, and "40 5" would not read."""
    if name in classes and not name[0].isalpha():
        return f'{count:,} labelled "{name}"'
    return f"{count:,} {name.replace('_', ' ')}"
