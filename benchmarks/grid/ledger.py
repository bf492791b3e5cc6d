"""`results/runs.csv`, and beside it which aspects each run got right."""

import base64
import csv
import fcntl
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.grid.cells import Cell
from cmvfuse.formats import layout
from cmvfuse.model.evaluation.scores import right_in_every_variant
from cmvfuse.system.files import read_json, replacing

RESULTS = Path("results")
KEY = ("recipe", "variant", "dataset", "seed", "protocol")
_EXTRA_SCORES = ("robustness", "span_f1", "span_and_polarity_f1", "calibration_error", "triplet_f1")
_COLUMNS = (
    *KEY,
    *("accuracy", "macro_f1", "trained_on", "epochs", "parsers", "hardware", "seconds", "commit"),
    *("encoder", "dev_accuracy", *_EXTRA_SCORES, "run", "settings", "right", "triplets"),
)

Entry = dict[str, Any]


def read_entries(results: Path = RESULTS) -> list[Entry]:
    if not (results / "runs.csv").exists():
        return []
    with (results / "runs.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def add_entries(entries: list[Entry], results: Path = RESULTS) -> None:
    """Record runs, in the place of any earlier ones of their names."""
    results.mkdir(parents=True, exist_ok=True)
    names = {entry["run"] for entry in entries}
    folder = os.open(results, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # Runs finish side by side.
        kept = [entry for entry in read_entries(results) if entry["run"] not in names]
        with replacing(results / "runs.csv") as partial, partial.open("w", newline="") as file:
            writer = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(kept + entries)
    finally:
        os.close(folder)


def right_answers(entry: Entry) -> np.ndarray:
    """Whether each test aspect, or ARTS item, was right, which a paired comparison needs."""
    count, packed = entry["right"].split(":")
    return np.unpackbits(np.frombuffer(bytes.fromhex(packed), np.uint8), count=int(count))


def triplet_counts(entry: Entry) -> np.ndarray:
    """(2, test texts): twice the right triplets, and those marked plus those found."""
    return np.frombuffer(zlib.decompress(base64.b64decode(entry["triplets"])), "<u2").reshape(2, -1)


def entries_of(cell: Cell, root: Path, commit: str) -> Iterator[Entry]:
    """A finished run's rows: one per test set, and one more where the test set was watched."""
    settings, reports = cell.settings(), root / layout.REPORTS
    metrics, training = read_json(root / layout.METRICS), read_json(reports / "train.json")
    model = read_json(root / layout.TRAINED / "model.json")
    sources = "+".join([cell.dataset, *settings.ingest.pool]) + " pooled" * bool(
        settings.ingest.pool
    )
    shared = {
        "recipe": cell.recipe,
        "variant": cell.variant,
        "seed": cell.seed,
        "trained_on": f"{sources}, {training['aspects']} aspects",
        "epochs": settings.train.epochs,
        "parsers": " ".join(
            f"{stage.removeprefix('parse_')}:{_parser_name(made)}"
            for stage, made in model["provenance"].items()
            if stage.startswith("parse_")
        ),
        "hardware": training["hardware"],
        "seconds": training["seconds"],
        "commit": commit,
        "encoder": model["settings"]["network"]["encoder"],
        "dev_accuracy": round(metrics["dev"]["accuracy"], 4) if "dev" in metrics else "",
        "run": cell.name,
        "settings": cell.digest,
    }
    for split, scores in metrics.items():
        if split.startswith("test"):
            kept = {
                k: round(scores[k], 4)
                for k in ("accuracy", "macro_f1", *_EXTRA_SCORES)
                if k in scores
            }
            yield (
                shared
                | kept
                | {
                    "dataset": _test_set(split, cell.dataset),
                    "protocol": "held-out",
                    "right": _pack(reports / "predictions" / f"{split}.jsonl"),
                    "triplets": _pack_triplets(reports / "predictions" / f"{split}.triplets.jsonl"),
                }
            )
    if settings.train.watch_test:
        with (reports / "curves.csv").open(newline="") as file:
            best = max(csv.DictReader(file), key=lambda epoch: float(epoch["test_accuracy"]))
        scores = {name: round(float(best[f"test_{name}"]), 4) for name in ("accuracy", "macro_f1")}
        yield shared | scores | {"dataset": cell.dataset, "protocol": "best-on-test"}


def _test_set(split: str, dataset: str) -> str:
    """`test`, `test-arts` and `test-mams` of rest14 are rest14, rest14-arts and mams."""
    name = split.removeprefix("test").removeprefix("-")
    return dataset if not name else f"{dataset}-{name}" if name in ("arts", "implicit") else name


def _parser_name(made: dict[str, Any]) -> str:
    settings = made["settings"]
    imported = settings.get("path") not in (None, layout.NO_PATH.as_posix())
    kind = "imported" if imported else settings.get("backend", settings.get("model"))
    return f"{kind}@{made['identity'][:8]}"


def _read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _pack_triplets(predictions: Path) -> str:
    if not predictions.exists():
        return ""
    sets = [
        [set(map(tuple, text[side])) for side in ("marked", "found")]
        for text in _read_lines(predictions)
    ]
    counts = [(2 * len(marked & found), len(marked) + len(found)) for marked, found in sets]
    return base64.b64encode(zlib.compress(np.array(counts, "<u2").T.tobytes())).decode()


def _pack(predictions: Path) -> str:
    lines = [line for line in _read_lines(predictions) if line["label"]]
    right = np.array([line["label"] == line["polarity"] for line in lines])
    groups = [line["group"] for line in lines]
    if all(groups):  # An item's variants fail together, so they are no separate evidence.
        right = right_in_every_variant(groups, right)
    return f"{len(right)}:{np.packbits(right).tobytes().hex()}"
