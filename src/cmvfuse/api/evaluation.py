"""Models' scores on labelled texts, by the `evaluate` stage's own code."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from cmvfuse.api.predictor import Predictor
from cmvfuse.errors import InputError, ModelError
from cmvfuse.formats.records import POLARITIES, Row, Text, chances_by_side, sides
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.evaluation.intervals import interval, resampled_scores
from cmvfuse.model.evaluation.stage import aspect_line, score
from cmvfuse.model.evaluation.triplets import triplet_f1, triplets_by_text
from cmvfuse.model.folder import find_model
from cmvfuse.model.prediction.aspects import PredictedAspects, predict_aspects
from cmvfuse.pipeline.analysis import in_chunks
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.system.files import digest_values, read_json
from cmvfuse.system.progress import note, with_progress

MISTAKES = 10

Classes = tuple[str, ...]


def evaluate_models(
    read: Callable[[Classes], Sequence[Text]], models: Sequence[str | Path | None]
) -> list[Row]:
    """Each model's scores. From the second on, they include its gain over the first.

    Args:
        read: gives the texts, whose labels must be among the classes that it is handed.
    """
    if not models:
        raise ModelError(
            "there is no model to score", 'name "ready", or a trained model\'s folder.'
        )
    scales = [tuple(read_json(find_model(model) / "model.json")["labels"]) for model in models]
    texts = read(tuple(dict.fromkeys(name for each in (*scales, POLARITIES) for name in each)))
    scale = _scale_of(texts, [*scales, POLARITIES])
    by_side = any(classes != scale for classes in scales)
    if by_side:
        note("The classes differ, so each counts only as negative, neutral or positive.")
        texts = [_text_by_side(text, sides(scale)) for text in texts]
    results, first = [], None
    parsed: dict[str, list[pa.Table]] = {}
    for model in models:
        name = str(model or "ready")
        predicted, sentences = _predict(Predictor(model), texts, name, parsed, by_side)
        labelled = [aspect for aspect in predicted.given if aspect["label"]]
        classes = list(labelled[0]["probabilities"])
        confusions = _confusions(labelled, classes)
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
            label: dict(zip(classes, counts, strict=True))
            for label, counts in zip(classes, confusions.sum(axis=0).tolist(), strict=True)
        }
        results.append(scores | {"mistakes": _worst_mistakes(labelled)})
    return results


def _scale_of(texts: Sequence[Text], scales: Sequence[Classes]) -> Classes:
    """The first set of classes that holds all the labels."""
    if not any(aspect.polarity for text in texts for aspect in text.aspects):
        raise InputError(
            "no aspect has a label, so there is nothing to score against",
            "add the columns aspect and polarity, or name yours with `--column polarity=NAME`.",
        )
    labels = {each.polarity for text in texts for each in text.aspects if each.polarity}
    labels |= {each.polarity for text in texts for each in text.opinions if each.polarity}
    for classes in scales:
        if labels <= set(classes):
            return classes
    raise InputError(
        f"the labels {', '.join(sorted(labels))} are not all classes of one model",
        "map the odd ones with `--label LABEL=POLARITY`.",
    )


def _text_by_side(text: Text, side: dict[str, str]) -> Text:
    aspects = [replace(each, polarity=side.get(each.polarity or "")) for each in text.aspects]
    opinions = [replace(each, polarity=side.get(each.polarity or "")) for each in text.opinions]
    return replace(text, aspects=tuple(aspects), opinions=tuple(opinions))


def _predict(
    predictor: Predictor,
    texts: Sequence[Text],
    name: str,
    parsed: dict[str, list[pa.Table]],
    by_side: bool,
) -> tuple[PredictedAspects, pa.Table]:
    """All the answers, and the sentences. `parsed` keeps those for models with the same parsers."""
    model = predictor.model
    key = digest_values(predictor.analyzer.provenance, model.settings.parse_amr.beams)
    if key not in parsed:
        parsed[key] = list(_parse(predictor, texts))
    whole = PredictedAspects([], None, 0)
    for features in with_progress(name, parsed[key], len(parsed[key])):
        whole.extend(predict_aspects(model, features, extract=True))
    predictor.report()
    if by_side:
        side = sides(model.classes)
        for row in (*whole.given, *(whole.found or ()), *(whole.opinions_on_found or ())):
            row["polarity"] = side[row["polarity"]]
        for row in whole.given:
            row["probabilities"] = chances_by_side(row["probabilities"])
    return whole, pa.concat_tables(parsed[key])


def _parse(predictor: Predictor, texts: Sequence[Text]) -> Iterator[pa.Table]:
    done = 0
    for chunk in in_chunks(with_progress("parse", texts, len(texts)), early=False):
        if sentences := predictor.parse(dict(enumerate(chunk, done))):
            yield as_features(sentences)
        done += len(chunk)


def _confusions(aspects: list[Row], classes: list[str]) -> np.ndarray:
    """(texts, labels, answers)."""
    _, texts = np.unique([aspect["text_index"] for aspect in aspects], return_inverse=True)
    pairs = np.array([[classes.index(a[key]) for key in ("label", "polarity")] for a in aspects])
    counts = np.zeros((texts.max() + 1, len(classes), len(classes)), np.int64)
    np.add.at(counts, (texts, *pairs.T), 1)
    return counts


def _worst_mistakes(aspects: list[Row]) -> list[Row]:
    """Those in which the label got the least probability. Some will be wrong labels."""
    wrong = [aspect for aspect in aspects if aspect["label"] != aspect["polarity"]]
    wrong.sort(key=lambda aspect: aspect["probabilities"][aspect["label"]])
    return list(map(aspect_line, wrong[:MISTAKES]))
