"""A model's answers as records, with offsets into the user's text."""

import operator
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from cmvfuse.formats.records import Row
from cmvfuse.model.data.arrays import list_values
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.inference import infer, probabilities
from cmvfuse.model.prediction.links import Link
from cmvfuse.model.prediction.spans import Spans, mean_over_spans

_SENTENCE_COLUMNS = ("text_index", "text_id", "group", "source", "sentence")


@dataclass
class PredictedAspects:
    """Each span has `term`, `start`, `end`, `polarity` and its sentence's columns.

    An aspect has `probabilities`, and if it was found, the `probability` that it is one. An
    opinion has a `probability`, and its `aspect`'s row or None.
    """

    given: list[Row]
    """The table's own aspects, in order. `label` is the polarity that they came with."""
    found: list[Row] | None
    """What the tagger found, if it was asked and the model has one."""
    cut: int
    opinions_on_given: list[Row] | None = None
    """Likewise, if the model finds opinions."""
    opinions_on_found: list[Row] | None = None

    def extend(self, later: PredictedAspects) -> None:
        """Add the same model's answers on further texts."""
        for field in fields(self):
            if (mine := getattr(self, field.name)) is None:
                setattr(self, field.name, getattr(later, field.name))
            else:
                setattr(self, field.name, operator.iadd(mine, getattr(later, field.name)))


def predict_aspects(model: Model, features: pa.Table, *, extract: bool) -> PredictedAspects:
    corpus = model.read(features)
    answers = infer(model, corpus, extract=extract)
    records = _Records(corpus, model)
    aspects = [
        sentence | aspect | {"label": aspect["polarity"]}
        for sentence, listed in zip(records.sentences, features["aspects"].to_pylist(), strict=True)
        for aspect in listed
    ]
    given = records.with_verdicts(aspects, answers.logits)
    if answers.found is None:
        return PredictedAspects(given, None, answers.cut)

    odds = mean_over_spans(answers.word_odds, answers.found)[:, 0]
    chances = _chance(odds, model.temperature).round(6).tolist()
    spans = [
        records.span(start, end) | {"probability": chance}
        for start, end, chance in zip(*answers.found, chances, strict=True)
    ]
    found = records.with_verdicts(spans, mean_over_spans(answers.word_logits, answers.found))
    if answers.opinions is None:
        return PredictedAspects(given, found, answers.cut)

    own = Spans(corpus.aspects.word_starts, corpus.aspects.word_ends)
    on_given = [records.opinion(link, given) for link in answers.opinions.link(own)]
    links = list(answers.opinions.link(answers.found))
    on_found = [records.opinion(link, found) for link in links]
    judged = {link.aspect for link in links}  # Spans were proposed generously, for the links.
    found = [aspect for place, aspect in enumerate(found) if place in judged or odds[place] > 0]
    return PredictedAspects(given, found, answers.cut, on_given, on_found)


def _chance(log_odds: np.ndarray, temperature: float) -> np.ndarray:
    return (1 + np.tanh(log_odds / temperature / 2)) / 2


class _Records:
    def __init__(self, corpus: Corpus, model: Model) -> None:
        self.sentences = corpus.table.select(_SENTENCE_COLUMNS).to_pylist()
        self._corpus, self._temperature, self._classes = corpus, model.temperature, model.classes
        self._starts = list_values(corpus.table["word_starts"])
        self._ends = list_values(corpus.table["word_ends"])

    def span(self, word_start: int, word_end: int) -> Row:
        index = int(self._corpus.sentence_of(word_start))
        start, end = int(self._starts[word_start]), int(self._ends[word_end - 1])
        sentence, origin = (
            self.sentences[index],
            int(self._starts[self._corpus.sentence_offsets[index]]),
        )
        term = sentence["sentence"][start - origin : end - origin]
        return sentence | {"term": term, "start": start, "end": end}

    def with_verdicts(self, spans: list[Row], logits: np.ndarray) -> list[Row]:
        every = probabilities(logits, self._temperature).round(6).tolist()
        return [
            span
            | {"polarity": self._classes[chances.index(max(chances))]}
            | {"probabilities": dict(zip(self._classes, chances, strict=True))}
            for span, chances in zip(spans, every, strict=True)
        ]

    def opinion(self, link: Link, aspects: list[Row]) -> Row:
        """Its probability is that of both the link and the polarity."""
        linked = _chance(link.logits[0], self._temperature)
        chances = probabilities(link.logits[1:], self._temperature)
        return self.span(link.word_start, link.word_end) | {
            "polarity": self._classes[chances.argmax()],
            "probability": round(float(linked * chances.max()), 6),
            "aspect": None if link.aspect is None else aspects[link.aspect],
        }
