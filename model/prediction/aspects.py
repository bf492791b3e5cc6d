"""A model's answers as records, with offsets into the user's text."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.formats.records import POLARITIES, Row
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.inference import infer, probabilities

_SENTENCE_COLUMNS = ("text_index", "text_id", "group", "sentence")


@dataclass
class PredictedAspects:
    """An aspect has `term`, `start`, `end`, `polarity`, `probabilities` and sentence columns."""

    given: list[Row]
    """The table's own aspects, in order. `label` is the polarity that they came with."""
    found: list[Row] | None
    """What the tagger found, if it was asked and the model has one."""
    cut: int


def predict_aspects(model: Model, features: pa.Table, *, extract: bool) -> PredictedAspects:
    corpus = model.read(features)
    answers = infer(model, corpus, extract=extract)
    sentences = features.select(_SENTENCE_COLUMNS).to_pylist()

    def verdicts(logits: np.ndarray) -> list[Row]:
        return [
            {
                "polarity": POLARITIES[chances.index(max(chances))],
                "probabilities": dict(zip(POLARITIES, chances, strict=True)),
            }
            for chances in probabilities(logits, model.temperature).round(6).tolist()
        ]

    aspects = [
        sentence | aspect | {"label": aspect["polarity"]}
        for sentence, listed in zip(sentences, features["aspects"].to_pylist(), strict=True)
        for aspect in listed
    ]
    given = [a | verdict for a, verdict in zip(aspects, verdicts(answers.logits), strict=True)]
    if answers.found is None:
        return PredictedAspects(given, None, answers.cut)

    spans, offsets = answers.found, corpus.sentence_offsets
    starts = pc.list_flatten(features["word_starts"]).to_numpy()
    ends = pc.list_flatten(features["word_ends"]).to_numpy()
    found = []
    for first, last, verdict in zip(
        spans.word_starts, spans.word_ends - 1, verdicts(spans.logits), strict=True
    ):
        index = int(np.searchsorted(offsets, first.astype(offsets.dtype), "right")) - 1
        start, end, origin = int(starts[first]), int(ends[last]), int(starts[offsets[index]])
        term = sentences[index]["sentence"][start - origin : end - origin]
        found.append(sentences[index] | {"term": term, "start": start, "end": end} | verdict)
    return PredictedAspects(given, found, answers.cut)
