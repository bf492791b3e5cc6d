"""What 60 corrected rows do for a ready model, in their own trade and in others.

    python -m benchmarks.corrections --model small

Each trade's public labels play the person who corrects. No ready model saw these trades.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, chain
from pathlib import Path
from statistics import fmean
from typing import Annotated

import pyarrow as pa
import typer
import yaml

from cmvfuse.api.predictor import Predictor
from cmvfuse.formats import layout
from cmvfuse.formats.checksums import writing_with_checksums
from cmvfuse.formats.records import Opinion, Text
from cmvfuse.formats.results import Prediction
from cmvfuse.formats.shards import write_shard
from cmvfuse.model.evaluation.stage import score
from cmvfuse.model.evaluation.triplets import triplet_f1, triplets_by_text
from cmvfuse.model.folder import find_model, load_model
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import ready_to_predict
from cmvfuse.model.training import stage
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts
from cmvfuse.project.recipes import Changes, recipe_settings, starting_changes

ROWS = 60
TRADES = {
    "courses": "roast/coursera/quads/{}.txt.gz",
    "groceries": "roast/amazon_ff/quads/{}.txt.gz",
    "books": "memd/Books/{}.json.gz",
}
NEUTRALS = {"dev": "mams/val.xml", "test": "mams/test.xml"}
TRIPLETS = {"dev": "dmaste/home/dev.txt", "test": "dmaste/home/test.txt"}
KINDS = ("sheet", "one-aspect", "mistakes")
"""`predict`'s rows, corrected; one aspect of each text, and no opinion; only the wrong verdicts."""


class Trial:
    def __init__(self, model: str, mirror: Path, split: str, texts: int) -> None:
        self.name, self.predictor = model, Predictor(model, cache=True)
        self._mirror, self._split, self._texts = mirror, split, texts
        self._tables: dict[str, pa.Table] = {}

    def read(self, path: str, seed: int = 0) -> list[Text]:
        texts = list(read_texts(self._mirror / path, ReadOptions(skip_invalid=True)))
        random.Random(seed).shuffle(texts)
        return [text for text in texts if any(aspect.polarity for aspect in text.aspects)]

    def parse(self, texts: list[Text]) -> pa.Table:
        return as_features(self.predictor.parse(dict(enumerate(texts))))

    def corrections(self, trade: str, kind: str, seed: int) -> pa.Table:
        scored = {text.text for text in self.read(_file(trade, self._split))}
        texts = [text for text in self.read(_file(trade, "train"), seed) if text.text not in scored]
        chosen: list[Text] = []
        for text in self._corrected(texts, kind):
            chosen += [text] if text.aspects else []
            if sum(len(each.aspects) for each in chosen) >= ROWS:
                break
        return self.parse(chosen)

    def _corrected(self, texts: list[Text], kind: str) -> Iterator[Text]:
        if kind == "one-aspect":
            return (replace(text, aspects=text.aspects[:1], opinions=()) for text in texts)
        asked = (Text(text.id, text.text) if kind == "sheet" else text for text in texts)
        few = batched(asked, 16, strict=False)  # Only the first are needed.
        answers = chain.from_iterable(map(self.predictor.stream, few))
        return map(_as_sheet if kind == "sheet" else _mistakes, texts, answers, strict=True)

    def retrain(self, table: pa.Table, root: Path, changes: Changes) -> Path:
        with writing_with_checksums(root / layout.FEATURES) as folder:
            write_shard(folder / "train/00000.arrow", table, self.predictor.analyzer.provenance)
            self.predictor.model.table.save(folder / layout.TABLE_COPY)
        start = starting_changes(self.name, find_model(self.name))
        stage.run(recipe_settings("fast", "corrections", start | changes), root)
        return root / layout.TRAINED

    def scores(self, folder: Path, trade: str) -> dict[str, float]:
        model = ready_to_predict(load_model(folder, lean=True))
        paths = _file(trade, self._split), NEUTRALS[self._split], TRIPLETS[self._split]
        for path, count in zip(
            paths, (2 * self._texts, self._texts, self._texts // 2), strict=True
        ):
            if path not in self._tables:
                self._tables[path] = self.parse(self.read(path)[:count])
        own, neutrals, triplets = (
            predict_aspects(model, self._tables[path], extract=True) for path in paths
        )
        opinions = triplets.opinions_on_found or []
        texts = triplets_by_text(self._tables[paths[2]], opinions)
        unnamed = [
            {side: [one for one in text[side] if one[0] is None] for side in ("marked", "found")}
            for text in texts
        ]
        return {
            "accuracy": score(own)["accuracy"],
            "aspects F1": score(own)["span_and_polarity_f1"],
            "neutral F1 elsewhere": score(neutrals)["classes"]["neutral"]["f1"],
            "triplet F1 elsewhere": triplet_f1(texts),
            "unnamed F1 elsewhere": triplet_f1(unnamed),
        }


def _file(trade: str, split: str) -> str:
    return TRADES[trade].format(split.title() if trade == "books" else split)


def _as_sheet(text: Text, found: Prediction) -> Text:
    """The true aspects, with the opinions as they were predicted, verdicts and all."""
    places: dict[int | None, int | None] = {None: None}
    for place, aspect in enumerate(found.aspects):
        for own, true in enumerate(text.aspects):
            if true.start < aspect.end and aspect.start < true.end:
                places[place] = own
    opinions = [
        Opinion(each.term, each.start, each.end, each.polarity, places[each.aspect])
        for each in found.opinions
        if each.aspect in places
    ]
    return replace(text, opinions=tuple(opinions))


def _mistakes(text: Text, answers: Prediction) -> Text:
    pairs = zip(text.aspects, answers.aspects, strict=True)
    wrong = [true for true, answer in pairs if true.polarity not in (None, answer.polarity)]
    return replace(text, aspects=tuple(wrong), opinions=())


def main(
    mirror: Annotated[Path, typer.Option(envvar="CMVFUSE_DATA_MIRROR")],
    model: str = "small",
    split: str = "test",
    texts: int = 100,
    change: Annotated[list[str] | None, typer.Option(help="Such as train.losses.keep=0.")] = None,
) -> None:
    """Print a table of the means over the trades."""
    pairs = (each.partition("=") for each in change or ())
    changes = {key: yaml.safe_load(value) for key, _, value in pairs}
    trial = Trial(model, mirror, split, texts)
    rows = {"before": [trial.scores(find_model(model), trade) for trade in TRADES]}
    for kind in KINDS:
        for trade in TRADES:
            with tempfile.TemporaryDirectory() as root:
                table = trial.corrections(trade, kind, seed=0)
                trained = trial.retrain(table, Path(root), changes)
                rows.setdefault(kind, []).append(trial.scores(trained, trade))
    figures = list(rows["before"][0])
    print(f"| | {' | '.join(figures)} |")
    for kind, scores in rows.items():
        means = (f"{100 * fmean(each[name] for each in scores):.1f}" for name in figures)
        print(f"| {kind} | {' | '.join(means)} |")


if __name__ == "__main__":
    typer.run(main)
