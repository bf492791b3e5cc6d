"""The `evaluate` stage: every aspect of every split but `train`, through the saved model."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cmvfuse import layout
from cmvfuse.files import replacing, replacing_folder, write_json
from cmvfuse.model.data.splits import open_split
from cmvfuse.model.evaluation.scores import polarity_scores, right_in_every_variant, set_f1
from cmvfuse.model.inference import ready_to_predict
from cmvfuse.model.judgements import Judged, judge
from cmvfuse.model.model import find_model, load_model, warn_of_other_parsers
from cmvfuse.progress import note
from cmvfuse.records import POLARITIES
from cmvfuse.settings import Settings
from cmvfuse.shards import list_splits, provenance_of


def run(settings: Settings, root: Path = Path()) -> None:
    features, reports = root / layout.FEATURES, root / layout.REPORTS
    model = ready_to_predict(load_model(find_model(root / layout.TRAINED)))
    warn_of_other_parsers(model, provenance_of(open_split(features, "train")))
    metrics: dict[str, Any] = {}
    pairs: dict[str, list[tuple[str, str]]] = {}
    with replacing_folder(reports / "predictions") as predictions:
        for split in list_splits(features):
            if split == "train":
                continue
            table = open_split(features, split)
            judged = judge(model, table, extract=True)
            with (predictions / f"{split}.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(line) + "\n" for line in _lines(judged))
            pairs[split] = [(a["label"], a["polarity"]) for a in judged.given if a["label"]]
            if pairs[split]:
                metrics[split] = scores = score(judged)
                note(
                    f"{split}: accuracy {scores['accuracy']:.4f}, "
                    f"macro-F1 {scores['macro_f1']:.4f} over {', '.join(scores['classes'])}"
                )
    write_json(root / layout.METRICS, metrics)
    with replacing(reports / "confusion.csv") as partial, partial.open("w", newline="") as file:
        shown = pairs.get("test") or pairs.get("dev") or []
        csv.writer(file, lineterminator="\n").writerows([("actual", "predicted"), *shown])


def score(judged: Judged) -> dict[str, Any]:
    labelled = [aspect for aspect in judged.given if aspect["label"]]
    labels = np.array([POLARITIES.index(aspect["label"]) for aspect in labelled])
    chances = np.array([list(aspect["probabilities"].values()) for aspect in labelled])
    scores = polarity_scores(labels, chances) | {"windows_cut": judged.cut}
    groups = [aspect["group"] for aspect in labelled]
    if all(groups):
        right = right_in_every_variant(groups, chances.argmax(axis=1) == labels)
        scores["robustness"] = float(right.mean())
    if judged.found is not None:
        gold = {(a["text_index"], a["start"], a["end"], a["label"]) for a in labelled}
        found = {(a["text_index"], a["start"], a["end"], a["polarity"]) for a in judged.found}
        scores["span_f1"] = set_f1({key[:3] for key in gold}, {key[:3] for key in found})
        scores["span_and_polarity_f1"] = set_f1(gold, found)
    return scores


def _lines(judged: Judged) -> Iterator[dict[str, Any]]:
    keys = ("group", "sentence", "term", "start", "end", "label", "polarity", "probabilities")
    for aspect in judged.given:
        yield {"id": aspect["text_id"]} | {key: aspect[key] for key in keys}
