"""Models' scores on labelled texts, by the `evaluate` stage's own code."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from cmvfuse.api.predictor import Predictor
from cmvfuse.errors import InputError
from cmvfuse.formats.records import POLARITIES, Row, Text
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.evaluation.intervals import interval, resampled_scores
from cmvfuse.model.evaluation.stage import score
from cmvfuse.model.evaluation.triplets import COLUMNS, triplet_f1, triplets_by_text
from cmvfuse.model.prediction.aspects import PredictedAspects, predict_aspects
from cmvfuse.pipeline.analysis import in_chunks
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.system.progress import with_progress

MISTAKES = 10


def evaluate_models(texts: Sequence[Text], models: Iterable[str | Path | None]) -> list[Row]:
    """Each model's scores. From the second on, they include its gain over the first."""
    if not any(aspect.polarity for text in texts for aspect in text.aspects):
        raise InputError(
            "no aspect has a label, so there is nothing to score against",
            "add the columns aspect and polarity, or name yours with `--column polarity=NAME`.",
        )
    results, first = [], None
    for model in models:
        name = str(model or "ready")
        predicted, sentences = _predict(Predictor(model), texts, name)
        labelled = [aspect for aspect in predicted.given if aspect["label"]]
        confusions = _confusions(labelled)
        scores: Row = {"model": name} | score(predicted)
        drawn = resampled_scores(confusions)
        scores |= {f"{figure}_interval": interval(values) for figure, values in drawn.items()}
        if predicted.opinions_on_found is not None and has_opinions(sentences):
            triplets = triplets_by_text(sentences, predicted.opinions_on_found)
            scores["triplet_f1"] = triplet_f1(triplets)
        if first is None:
            first = scores["accuracy"], drawn["accuracy"]
        else:
            scores["accuracy_gain"] = scores["accuracy"] - first[0]
            scores["accuracy_gain_interval"] = interval(drawn["accuracy"] - first[1])
        scores["confusion"] = {
            label: dict(zip(POLARITIES, counts, strict=True))
            for label, counts in zip(POLARITIES, confusions.sum(axis=0).tolist(), strict=True)
        }
        results.append(scores | {"mistakes": _worst_mistakes(labelled)})
    return results


def _predict(
    predictor: Predictor, texts: Sequence[Text], name: str
) -> tuple[PredictedAspects, pa.Table]:
    """All the answers, and the sentences without their graphs."""
    whole, tables, done = PredictedAspects([], None, 0), [], 0
    for chunk in in_chunks(with_progress(name, texts, len(texts)), early=False):
        rows = [
            row | {"text_index": place}
            for place, text in enumerate(chunk, done)
            for row in text_rows(text, "input")
        ]
        done += len(chunk)
        if rows:
            features = as_features(predictor.analyzer.add_views(rows))
            whole.extend(predict_aspects(predictor.model, features, extract=True))
            tables.append(features.select(COLUMNS))
    predictor.report()
    return whole, pa.concat_tables(tables)


def _confusions(aspects: list[Row]) -> np.ndarray:
    """(texts, labels, answers)."""
    _, texts = np.unique([aspect["text_index"] for aspect in aspects], return_inverse=True)
    pairs = np.array([[POLARITIES.index(a[key]) for key in ("label", "polarity")] for a in aspects])
    counts = np.zeros((texts.max() + 1, len(POLARITIES), len(POLARITIES)), np.int64)
    np.add.at(counts, (texts, *pairs.T), 1)
    return counts


def _worst_mistakes(aspects: list[Row]) -> list[Row]:
    """Those in which the label got the least probability. Some will be wrong labels."""
    wrong = [aspect for aspect in aspects if aspect["label"] != aspect["polarity"]]
    wrong.sort(key=lambda aspect: aspect["probabilities"][aspect["label"]])
    keys = ("sentence", "term", "start", "end", "label", "polarity", "probabilities")
    return [{"id": a["text_id"]} | {key: a[key] for key in keys} for a in wrong[:MISTAKES]]
