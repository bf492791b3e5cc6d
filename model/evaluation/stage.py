"""The `evaluate` stage: every aspect of every split but `train`, through the saved model."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cmvfuse.formats import layout
from cmvfuse.formats.shards import list_splits, open_split, provenance_of
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.evaluation.scores import polarity_scores, right_in_every_variant, set_f1
from cmvfuse.model.evaluation.triplets import triplet_f1, triplets_by_text
from cmvfuse.model.folder import find_model, warn_of_other_parsers
from cmvfuse.model.prediction.aspects import PredictedAspects, predict_aspects
from cmvfuse.model.prediction.inference import load_to_predict
from cmvfuse.settings import Settings
from cmvfuse.system.files import replacing, replacing_folder, write_json
from cmvfuse.system.progress import note


def run(settings: Settings, root: Path = Path()) -> None:
    features, reports = root / layout.FEATURES, root / layout.REPORTS
    model = load_to_predict(find_model(root / layout.TRAINED))
    warn_of_other_parsers(model, provenance_of(open_split(features, "train")))
    metrics: dict[str, Any] = {}
    pairs: dict[str, list[tuple[str, str]]] = {}
    with replacing_folder(reports / "predictions") as predictions:
        for split in list_splits(features):
            if split == "train":
                continue
            table = open_split(features, split)
            predicted = predict_aspects(model, table, extract=True)
            _write_lines(predictions / f"{split}.jsonl", map(aspect_line, predicted.given))
            pairs[split] = [(a["label"], a["polarity"]) for a in predicted.given if a["label"]]
            if pairs[split]:
                metrics[split] = scores = score(predicted)
                note(
                    f"{split}: accuracy {scores['accuracy']:.4f}, "
                    f"macro-F1 {scores['macro_f1']:.4f} over {', '.join(scores['classes'])}"
                )
            if predicted.opinions_on_found is not None and has_opinions(table):
                texts = triplets_by_text(table, predicted.opinions_on_found)
                _write_lines(predictions / f"{split}.triplets.jsonl", texts)
                metrics.setdefault(split, {})["triplet_f1"] = f1 = triplet_f1(texts)
                note(f"{split}: triplet F1 {f1:.4f}")
    write_json(root / layout.METRICS, metrics)
    with replacing(reports / "confusion.csv") as partial, partial.open("w", newline="") as file:
        shown = pairs.get("test") or pairs.get("dev") or []
        csv.writer(file, lineterminator="\n").writerows([("actual", "predicted"), *shown])


def score(predicted: PredictedAspects) -> dict[str, Any]:
    labelled = [aspect for aspect in predicted.given if aspect["label"]]
    classes = list(labelled[0]["probabilities"])
    labels = np.array([classes.index(aspect["label"]) for aspect in labelled])
    chances = np.array([list(aspect["probabilities"].values()) for aspect in labelled])
    answers = np.array([classes.index(aspect["polarity"]) for aspect in labelled])
    scores = polarity_scores(labels, chances, classes, answers) | {"windows_cut": predicted.cut}
    groups = [aspect["group"] for aspect in labelled]
    if all(groups):
        right = right_in_every_variant(groups, answers == labels)
        scores["robustness"] = float(right.mean())
    if predicted.found is not None:
        gold = {(a["text_index"], a["start"], a["end"], a["label"]) for a in labelled}
        found = {(a["text_index"], a["start"], a["end"], a["polarity"]) for a in predicted.found}
        scores["span_f1"] = set_f1({key[:3] for key in gold}, {key[:3] for key in found})
        scores["span_and_polarity_f1"] = set_f1(gold, found)
    return scores


def _write_lines(path: Path, lines: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


def aspect_line(aspect: dict[str, Any]) -> dict[str, Any]:
    keys = ("group", "sentence", "term", "start", "end", "label", "polarity", "probabilities")
    return {"id": aspect["text_id"]} | {key: aspect[key] for key in keys}
