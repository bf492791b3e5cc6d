"""The figures on the models' cards."""

from pathlib import Path
from statistics import fmean

import pyarrow as pa

from cmvfuse.formats.shards import list_splits, open_split
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.evaluation.stage import score
from cmvfuse.model.evaluation.triplets import triplet_f1, triplets_by_text
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import load_to_predict
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note

_KEPT = ("accuracy", "calibration_error", "span_f1", "span_and_polarity_f1")


def write_scores(folder: Path, features: Path, out: Path) -> None:
    model, scores = load_to_predict(folder), {}
    for split in list_splits(features):
        if split.startswith("test-"):
            figures = _figures(model, open_split(features, split))
            scores[split] = {name: round(value, 4) for name, value in figures.items()}
            note(f"{split}: {scores[split]}")
    write_json(out, scores)


def _figures(model: Model, table: pa.Table) -> dict[str, float]:
    predicted = predict_aspects(model, table, extract=True)
    figures = {name: value for name, value in score(predicted).items() if name in _KEPT}
    polar = [aspect for aspect in predicted.given if aspect["label"] in ("negative", "positive")]
    figures["opinions_called_neutral"] = fmean(one["polarity"] == "neutral" for one in polar)
    if predicted.opinions_on_found is not None and has_opinions(table):
        figures["triplet_f1"] = triplet_f1(triplets_by_text(table, predicted.opinions_on_found))
    return figures
