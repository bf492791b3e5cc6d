"""How far the answers in int8 or bf16 agree with fp32's, on an even sample of labelled files.

python -m benchmarks.precision DEV_FILE... --model small
"""

import json
import os
from pathlib import Path

import typer

import cmvfuse
from cmvfuse.formats.records import Row, Text
from cmvfuse.model.evaluation.scores import set_f1
from cmvfuse.model.prediction.aspects import PredictedAspects, predict_aspects
from cmvfuse.nn.precision import VARIABLE
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.readers import read_texts


def main(
    files: list[Path], model: str = "ready", per_file: int = 150, precision: str = "int8"
) -> None:
    texts = []
    for file in files:
        labelled = [text for text in read_texts(file) if text.aspects]
        texts += labelled[:: max(1, len(labelled) // per_file)][:per_file]
    exact, quick = (_answers(model, texts, each) for each in ("fp32", precision))
    pairs = list(zip(exact.given, quick.given, strict=True))
    shifts = [
        max(abs(chance - b["probabilities"][name]) for name, chance in a["probabilities"].items())
        for a, b in pairs
    ]
    figures = {
        "aspects": len(pairs),
        "same_label": sum(a["polarity"] == b["polarity"] for a, b in pairs) / len(pairs),
        "accuracy_fp32": sum(a["polarity"] == a["label"] for a in exact.given) / len(pairs),
        "accuracy": sum(a["polarity"] == a["label"] for a in quick.given) / len(pairs),
        "mean_shift_of_probability": sum(shifts) / len(pairs),
        "found_aspects_f1": set_f1(_spans(exact.found), _spans(quick.found)),
        "opinions_f1": set_f1(_spans(exact.opinions_on_found), _spans(quick.opinions_on_found)),
    }
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


def _answers(model: str, texts: list[Text], precision: str) -> PredictedAspects:
    os.environ[VARIABLE] = precision
    predictor = cmvfuse.load(model, device="cpu")
    features = as_features(predictor.parse(dict(enumerate(texts))))
    return predict_aspects(predictor.model, features, extract=True)


def _spans(rows: list[Row] | None) -> set[tuple]:
    return {(row["text_index"], row["start"], row["end"], row["polarity"]) for row in rows or ()}


if __name__ == "__main__":
    typer.run(main)
