"""Prediction on raw text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cmvfuse.errors import InputError
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row, Text
from cmvfuse.formats.results import AspectPrediction, Prediction
from cmvfuse.model.folder import find_model, load_model, warn_of_other_parsers
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import ready_to_predict
from cmvfuse.pipeline.analysis import Analyzer, for_new_text, in_chunks
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.readers import ReadOptions, make_text, texts_from_records
from cmvfuse.pipeline.language import other_language
from cmvfuse.system.progress import note

Texts = str | Iterable[str] | Iterable[Mapping[str, Any]]
AspectsOfText = str | Sequence[str | tuple[int, int]] | None


class Predictor:
    """A trained model with the parsers that it names. `cmvfuse.load` makes one."""

    def __init__(
        self, model: str | Path | None = None, *, device: str | None = None, cache: bool = False
    ) -> None:
        folder = find_model(model)
        self.model = ready_to_predict(load_model(folder), device)
        self.analyzer = Analyzer(
            for_new_text(self.model.settings),
            folder / layout.TABLE_COPY,
            cache=cache,
            device=device,
        )
        warn_of_other_parsers(self.model, self.analyzer.provenance)
        # A user's own model may have learned any language.
        self.english_only = folder.resolve().is_relative_to(layout.BUNDLED.resolve())
        self._languages: Counter[str] = Counter()
        self._cut = 0

    @property
    def finds_aspects(self) -> bool:
        return self.model.settings.network.extract_aspects

    def predict(
        self,
        texts: Texts,
        aspects: AspectsOfText | Sequence[AspectsOfText] = None,
        *,
        extract: bool = True,
    ) -> list[Prediction]:
        """One prediction per text, in order.

        Args:
            texts: a string; strings; or rows, such as a `datasets.Dataset`, with a text column and
                perhaps an aspect column.
            aspects: for a string, its aspects, as terms or `(start, end)`; for strings, one such
                list each.
            extract: find the aspects of each text that has none.
        """
        return list(self.stream(_as_texts(texts, aspects), extract=extract))

    def stream(self, texts: Iterable[Text], *, extract: bool = True) -> Iterator[Prediction]:
        """Predict chunk by chunk, in flat memory."""
        for chunk in in_chunks(texts, early=False):
            yield from self.predict_chunk(chunk, extract=extract)[0]

    def predict_chunk(
        self, texts: Sequence[Text], *, extract: bool
    ) -> tuple[list[Prediction], list[Row]]:
        """The predictions, and the parsed sentences behind them."""
        extract = extract and self.finds_aspects
        languages = [other_language(text.text) if self.english_only else None for text in texts]
        self._languages.update(filter(None, languages))
        places = [
            place
            for place, text in enumerate(texts)
            if not languages[place] and (text.aspects or extract)
        ]
        rows = self.analyzer.analyze([texts[place] for place in places])
        for row in rows:
            row["text_index"] = places[row["text_index"]]
        aspects: list[list[AspectPrediction]] = [
            [AspectPrediction(a.term, a.start, a.end, None, None) for a in text.aspects]
            if language
            else []
            for text, language in zip(texts, languages, strict=True)
        ]
        if rows:
            bare = not all(texts[place].aspects for place in places)
            predicted = predict_aspects(self.model, as_features(rows), extract=bare)
            self._cut += predicted.cut
            found = [row for row in predicted.found or [] if not texts[row["text_index"]].aspects]
            for row in predicted.given + found:
                aspects[row["text_index"]].append(
                    AspectPrediction(
                        row["term"], row["start"], row["end"], row["polarity"], row["probabilities"]
                    )
                )
        predictions = [
            Prediction(text.id, text.text, answers, text.columns, language)
            for text, answers, language in zip(texts, aspects, languages, strict=True)
        ]
        return predictions, rows

    def report(self) -> None:
        """Say on standard error what has been cut or left unparsed so far."""
        self.analyzer.report_failures()
        if self._languages:
            counts = ", ".join(f"{code} {count:,}" for code, count in self._languages.most_common())
            note(
                f"Texts with no verdict, since the model reads only English: "
                f"{self._languages.total():,} ({counts}). Translate them, or train a model on "
                "a multilingual encoder."
            )
        if self._cut:
            note(f"{self._cut} aspects were read in a window, since their text is long.")


def _as_texts(texts: Any, aspects: Any) -> Iterable[Text]:
    if isinstance(texts, str):
        texts, aspects = [texts], [aspects]
    if isinstance(texts, Mapping) or hasattr(texts, "to_records"):
        raise InputError(
            f"a {type(texts).__name__} would be read as its column names",
            "pass one column of texts, or a list of rows.",
        )
    texts = list(texts)
    if texts and all(isinstance(row, Mapping) for row in texts):
        if aspects is not None:
            raise InputError("rows hold their own aspects", "put them in an `aspect` column.")
        return list(texts_from_records(texts, ReadOptions(ignore_labels=True)))
    aspects = [None] * len(texts) if aspects is None else aspects
    if isinstance(aspects, str) or len(aspects) != len(texts):
        raise InputError(
            f"`aspects` does not have one entry for each of the {len(texts)} texts",
            'give one list per text, as in [["food", "service"], ["screen"]].',
        )
    return [
        _as_text(number, text, given)
        for number, (text, given) in enumerate(zip(texts, aspects, strict=True), start=1)
    ]


def _as_text(number: int, text: Any, aspects: Any) -> Text:
    if not isinstance(text, str):
        raise InputError(f"text {number} is {text!r}, not a string", 'drop it, or pass "".')
    given = [aspects] if isinstance(aspects, str) else aspects or []
    return make_text(str(number), text, given, options=ReadOptions(ignore_labels=True))
