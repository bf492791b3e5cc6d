"""Predictions, sorted into their sentences, with the parses and explanations of the first ones."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cmvfuse.api.predictor import Predictor
from cmvfuse.formats.records import Row, Text
from cmvfuse.formats.results import AspectPrediction, Prediction
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.explanation import Explanation, explain
from cmvfuse.pipeline.analysis import in_chunks
from cmvfuse.pipeline.features.stage import as_features


@dataclass(slots=True)
class Sentence:
    text: str
    start: int
    """Where it begins in its review, from whose start the aspects' offsets count."""
    aspects: list[AspectPrediction] = field(default_factory=list)
    number: int | None = None
    """Its place among the sentences that the page draws, from 1, or None."""
    parse: Row | None = None
    """Its columns, if it is drawn and the model has read it."""
    explanations: list[Explanation] = field(default_factory=list)
    """One per aspect, if it is drawn."""


@dataclass(slots=True)
class Review:
    id: str
    sentences: list[Sentence]
    """Never empty: a text that the model did not read stands whole, as one."""
    language: str | None = None
    """Set if the model did not read it for being in this language."""


def read_reviews(
    predictor: Predictor, texts: Iterable[Text], *, extract: bool, drawn: int
) -> Iterator[Review]:
    """Predict every text, and explain the first `drawn` sentences."""
    number = 0
    for chunk in in_chunks(texts, early=False):
        predictions, rows = predictor.predict_chunk(chunk, extract=extract)
        rows_of: list[list[Row]] = [[] for _ in chunk]
        for row in rows:
            rows_of[row["text_index"]].append(row)
        reviews = []
        shown: list[tuple[Sentence, Row]] = []
        for prediction, own in zip(predictions, rows_of, strict=True):
            sentences = _sentences(prediction.by_side(), own)
            reviews.append(Review(prediction.id, sentences, prediction.other_language))
            if own and number < drawn:  # The whole text, since its sentences see each other.
                shown += zip(sentences, own, strict=True)
            for sentence in sentences[: drawn - number]:
                sentence.number = number = number + 1
        if shown:
            _add_explanations(predictor.model, shown)
        yield from reviews


def words_of(aspect: AspectPrediction, row: Row) -> range:
    """The sentence's words that an aspect overlaps."""
    first = bisect_right(row["word_ends"], aspect.start)
    return range(first, bisect_right(row["word_starts"], aspect.end - 1))


def _sentences(prediction: Prediction, rows: Sequence[Row]) -> list[Sentence]:
    if not rows:
        return [Sentence(prediction.text, 0)]
    sentences = [Sentence(row["sentence"], row["word_starts"][0]) for row in rows]
    ends = [row["word_ends"][-1] for row in rows]
    for aspect in prediction.aspects:
        sentences[min(bisect_right(ends, aspect.start), len(ends) - 1)].aspects.append(aspect)
    return sentences


def _add_explanations(model: Model, shown: Sequence[tuple[Sentence, Row]]) -> None:
    spans = [
        (index, words.start, words.stop)
        for index, (sentence, row) in enumerate(shown)
        if not row["aspects"]
        for words in (words_of(aspect, row) for aspect in sentence.aspects)
    ]
    given, found = map(iter, explain(model, as_features(row for _, row in shown), spans))
    for sentence, row in shown:
        if sentence.number:
            sentence.parse = row
            sentence.explanations = [
                next(given if row["aspects"] else found) for _ in sentence.aspects
            ]
