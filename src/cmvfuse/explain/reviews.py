"""The first sentences of a file, each with its verdicts, parses and explanations."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cmvfuse.api.predictor import Predictor
from cmvfuse.explain.paths import words_of
from cmvfuse.formats.records import Row, Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.explanation import Explanation, explain
from cmvfuse.pipeline.analysis import in_chunks
from cmvfuse.pipeline.features.stage import as_features


@dataclass(slots=True)
class Verdict:
    aspect: AspectPrediction
    opinions: list[OpinionPrediction] = field(default_factory=list)
    """Those that judge it, from any sentence."""
    explanation: Explanation | None = None


@dataclass(slots=True)
class Sentence:
    text: str
    start: int
    """Where it begins in its review, from whose start the spans' offsets count."""
    parse: Row | None = None
    """Its columns, if the model has read it."""
    verdicts: list[Verdict] = field(default_factory=list)
    opinions: list[OpinionPrediction] = field(default_factory=list)
    """Those that stand in it, whatever they judge."""

    @property
    def aspects(self) -> list[AspectPrediction]:
        return [verdict.aspect for verdict in self.verdicts]


@dataclass(slots=True)
class Review:
    id: str
    sentences: list[Sentence]
    """Those that are explained. A text that the model did not read stands whole, as one."""
    length: int
    """In sentences, explained or not."""
    language: str | None = None
    """Set if the model did not read it for being in this language."""


def read_reviews(
    predictor: Predictor, texts: Iterable[Text], *, extract: bool, limit: int
) -> Iterator[Review]:
    """Explain the first `limit` sentences, and read little further."""
    for chunk in in_chunks(texts, early=False):
        predictions, rows = predictor.predict_chunk(chunk, extract=extract)
        rows_of: list[list[Row]] = [[] for _ in chunk]
        for row in rows:
            rows_of[row["text_index"]].append(row)
        reviews, read = [], []
        for prediction, own in zip(predictions, rows_of, strict=True):
            if limit > 0:
                sentences = _sentences(prediction.by_side(), own)
                language = prediction.other_language
                reviews.append(Review(prediction.id, sentences[:limit], len(sentences), language))
                read += sentences  # The whole text, since its sentences see each other.
                limit -= len(sentences)
        _add_explanations(predictor.model, read)
        yield from reviews
        if limit <= 0:
            return


def _sentences(prediction: Prediction, rows: Sequence[Row]) -> list[Sentence]:
    if not rows:
        return [Sentence(prediction.text, 0)]
    sentences = [Sentence(row["sentence"], row["word_starts"][0], row) for row in rows]
    ends = [row["word_ends"][-1] for row in rows[:-1]]
    verdicts = [Verdict(aspect) for aspect in prediction.aspects]
    for verdict in verdicts:
        sentences[bisect_right(ends, verdict.aspect.start)].verdicts.append(verdict)
    for opinion in prediction.opinions:
        sentences[bisect_right(ends, opinion.start)].opinions.append(opinion)
        if opinion.aspect is not None:
            verdicts[opinion.aspect].opinions.append(opinion)
    return sentences


def _add_explanations(model: Model, sentences: Sequence[Sentence]) -> None:
    parsed = [(sentence, sentence.parse) for sentence in sentences if sentence.parse]
    if not parsed:
        return
    spans = [
        (index, words.start, words.stop)
        for index, (sentence, row) in enumerate(parsed)
        if not row["aspects"]
        for words in (words_of(aspect, row) for aspect in sentence.aspects)
    ]
    given, found = map(iter, explain(model, as_features(row for _, row in parsed), spans))
    for sentence, row in parsed:
        for verdict in sentence.verdicts:
            verdict.explanation = next(given if row["aspects"] else found)
