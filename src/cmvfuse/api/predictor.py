"""Prediction on raw text. `Predictor.predict_chunk` is the whole way from texts to answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from cmvfuse.api.arguments import AspectsOfText, Texts, read_arguments
from cmvfuse.api.frames import Predictions
from cmvfuse.api.shortfalls import CUT, LANGUAGE, report_shortfalls
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row, Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.model.folder import find_model, warn_of_other_parsers
from cmvfuse.model.prediction.aspects import PredictedAspects, predict_aspects
from cmvfuse.model.prediction.inference import load_to_predict
from cmvfuse.pipeline.analysis import Analyzer, for_new_text, in_chunks, with_successors
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.pipeline.language import other_language
from cmvfuse.system.heap import KERNEL_CACHE_LIMIT
from cmvfuse.system.process import environment_defaults
from cmvfuse.themes import GivenThemes, read_themes, with_themes


class Predictor:
    """A trained model with the parsers that it names. `cmvfuse.load` makes one."""

    def __init__(
        self, model: str | Path | None = None, *, device: str | None = None, cache: bool = False
    ) -> None:
        folder = find_model(model)
        self.model = load_to_predict(folder, device)
        self.analyzer = Analyzer(
            for_new_text(self.model.settings),
            folder / layout.TABLE_COPY,
            cache=cache,
            device=device,
        )
        trained_on = with_successors(self.model.provenance)
        warn_of_other_parsers(replace(self.model, provenance=trained_on), self.analyzer.provenance)
        self.english_only = layout.is_bundled(folder)  # A user's own may read any language.
        self._shortfalls: Counter[str] = Counter()

    @property
    def finds_aspects(self) -> bool:
        return self.model.settings.network.extract_aspects

    def predict(
        self,
        texts: Texts,
        aspects: AspectsOfText | Sequence[AspectsOfText] = None,
        *,
        columns: Mapping[str, str] | None = None,
        extract: bool = True,
        themes: GivenThemes | None = None,
    ) -> Predictions:
        """One prediction per text, in order.

        Args:
            texts: a string; strings; or rows, such as a data frame or a `datasets.Dataset`, with a
                text column and perhaps an aspect column.
            aspects: for a string, its aspects, as terms or `(start, end)`; for strings, one such
                list each.
            columns: for rows, the column that plays a role, as in `{"text": "Body"}`.
            extract: find the aspects of each text that has none.
            themes: group the aspects and opinions: "auto"; names; names with example words, as in
                `{"fit": ["size", "runs small"]}`; or the path of a file of them.
        """
        wanted = None if themes is None else read_themes(themes)
        given = read_arguments(texts, aspects, columns)
        predictions = self.stream(given.texts, extract=extract)
        if wanted is not None:
            predictions = with_themes(predictions, wanted)
        return Predictions(predictions, given.row_labels, self.english_only, wanted is not None)

    def stream(
        self, texts: Iterable[Text], *, extract: bool = True, early: bool = False
    ) -> Iterator[Prediction]:
        """Predict chunk by chunk, in flat memory. With `early`, the first answers come soon."""
        for chunk in in_chunks(texts, early=early):
            yield from self.predict_chunk(chunk, extract=extract)[0]

    @environment_defaults(**KERNEL_CACHE_LIMIT)
    def predict_chunk(
        self, texts: Sequence[Text], *, extract: bool
    ) -> tuple[list[Prediction], list[Row]]:
        """The predictions, and the parsed sentences behind them."""
        # 1. Set aside the texts that the model cannot read, or has no question to answer about.
        predictions = [self._without_verdicts(text) for text in texts]
        asked = {
            place: text
            for place, text in enumerate(texts)
            if not predictions[place].other_language
            and (text.aspects or (extract and self.finds_aspects))
        }
        # 2. Split the rest into sentences, and parse those.
        if not (sentences := self.parse(asked)):
            return predictions, []
        # 3. Make the graphs of `build_features`.
        features = as_features(sentences)
        # 4. Run the network, as `evaluate` does.
        any_bare = not all(text.aspects for text in asked.values())
        finds_opinions = self.model.settings.network.opinions
        answers = predict_aspects(self.model, features, extract=any_bare or finds_opinions)
        self._shortfalls[CUT] += answers.cut
        # 5. Hand each text its aspects and opinions.
        _hand_out(answers, texts, predictions)
        return predictions, sentences

    def parse(self, texts: Mapping[int, Text]) -> list[Row]:
        """The sentences of numbered texts, as `ingest` and each view's stages make them."""
        sentences = [
            row | {"text_index": place}
            for place, text in texts.items()
            for row in text_rows(text, "input")
        ]
        return self.analyzer.add_views(sentences) if sentences else []

    def _without_verdicts(self, text: Text) -> Prediction:
        language = other_language(text.text) if self.english_only else None
        if not language:
            return Prediction(text.id, text.text, [], text.columns, classes=self.model.classes)
        self._shortfalls[LANGUAGE + language] += 1
        spans = [AspectPrediction(a.term, a.start, a.end, None, None) for a in text.aspects]
        return Prediction(text.id, text.text, spans, text.columns, language)

    @property
    def shortfalls(self) -> Counter[str]:
        return self._shortfalls + self.analyzer.failures

    def report(self) -> None:
        """Say on standard error what has been cut or left unparsed so far."""
        report_shortfalls(self.shortfalls)


def _hand_out(
    answers: PredictedAspects, texts: Sequence[Text], predictions: list[Prediction]
) -> None:
    """A text that came with aspects gains no more, and its opinions are linked to those."""
    for came_with_aspects, aspects, opinions in (
        (True, answers.given, answers.opinions_on_given),
        (False, answers.found, answers.opinions_on_found),
    ):
        chosen = {
            place: prediction
            for place, prediction in enumerate(predictions)
            if bool(texts[place].aspects) == came_with_aspects
        }
        for row in aspects or []:
            if prediction := chosen.get(row["text_index"]):
                row["place"] = len(prediction.aspects)
                prediction.aspects.append(_record(AspectPrediction, row))
        for row in opinions or []:
            if prediction := chosen.get(row["text_index"]):
                place = row["aspect"] and row["aspect"]["place"]
                prediction.opinions.append(_record(OpinionPrediction, row | {"aspect": place}))


def _record(kind: Any, row: Row) -> Any:
    return kind(*(row.get(field.name) for field in fields(kind)))
