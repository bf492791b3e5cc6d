"""How well verdicts are sorted into themes, and at what cost: `python -m benchmarks.themes`."""

import pickle
import resource
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from math import comb
from pathlib import Path
from typing import Annotated

import typer

import cmvfuse
from benchmarks.categories import (
    MEMD,
    ROAST,
    SEMEVAL,
    Labelled,
    as_prediction,
    full_name,
    read_set,
    theme_of,
)
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.themes import OTHER, read_themes, with_themes
from cmvfuse.themes.embedding import embed

Mirror = Annotated[Path, typer.Option(envvar="CMVFUSE_DATA_MIRROR")]
Split = Annotated[str, typer.Option(help="Choose a design on dev. Keep test for final figures.")]
Triple = tuple[int, str | None, str | None]
"""A text's place, a theme and a polarity."""

app = typer.Typer(add_completion=False)
_load = cache(cmvfuse.load)


@app.command()
def listed(
    mirror: Mirror,
    split: Split = "dev",
    model: str = "ready",
    sets: Annotated[list[str] | None, typer.Option("--set")] = None,
    full_names: Annotated[bool, typer.Option(help='Use "food prices", not "price".')] = False,
    keep: Annotated[Path | None, typer.Option(help="A folder to reuse predictions from.")] = None,
) -> None:
    """The F1 of (text, theme, polarity), given the themes' names alone."""
    naming = full_name if full_names else theme_of
    _row("Set", "Texts", "Themes", "Nearest name", "F1", "Without polarity", "On marked spans")
    for name in sets or (SEMEVAL, *MEMD):
        texts = read_set(mirror, name, split)
        gold = {
            (place, naming(label.category, name), label.polarity)
            for place, text in enumerate(texts)
            for label in text.labels
        }
        names = sorted({theme for _, theme, _ in gold})
        predictions = _predict(texts, model, keep and keep / f"{name}-{split}-{Path(model).name}")
        found = _triples(list(with_themes(predictions, read_themes(names))))
        marked = _triples(list(with_themes(_marked(texts), read_themes(names))))
        scores = [
            f1(_nearest_names(predictions, names), gold),
            f1(found, gold),
            f1({each[:2] for each in found}, {each[:2] for each in gold}),
            f1(marked, gold),
        ]
        _row(name, len(texts), len(names), *(f"{100 * score:.1f}" for score in scores))


@app.command()
def automatic(mirror: Mirror, split: Split = "dev") -> None:
    """How the themes that are found agree with people's categories, on the marked spans."""
    _row("Set", "Verdicts", "Terms", "Themes", "Other", "Purity", "ARI", "ARI of terms")
    for name in (*MEMD, *ROAST):
        texts = read_set(mirror, name, split)
        gold = [theme_of(label.category, name) for text in texts for label in text.labels]
        verdicts = [next(_verdicts(each)) for each in with_themes(_marked(texts), [])]
        themes, terms = [each.theme for each in verdicts], [each.term.lower() for each in verdicts]
        _row(
            name,
            len(gold),
            len(set(terms)),
            len(set(themes) - {OTHER}),
            f"{themes.count(OTHER) / len(gold):.0%}",
            f"{purity(themes, gold):.0%}",
            *(f"{adjusted_rand(groups, gold):.2f}" for groups in (themes, terms)),
        )


@app.command()
def cost(mirror: Mirror, reviews: int = 10_000) -> None:
    """Time and peak memory, without a sentiment model, for reviews of one verdict each."""
    marked = [each for name in MEMD for each in _marked(read_set(mirror, name, "train"))]
    start = time.process_time()
    count = sum(1 for _ in with_themes(islice(cycle(marked), reviews), []))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} reviews: {time.process_time() - start:.0f} s of CPU, {peak:.0f} MB")


def f1(found: set, gold: set) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def purity(groups: Sequence[str | None], gold: Sequence[str]) -> float:
    """The share of verdicts that have the commonest category of their group."""
    counts = Counter(zip(groups, gold, strict=True))
    largest = {group: count for (group, _), count in reversed(counts.most_common())}
    return sum(largest.values()) / len(gold)


def adjusted_rand(groups: Sequence[str | None], gold: Sequence[str]) -> float:
    """Agreement on which pairs of verdicts belong together: 0 is chance, and 1 is full."""
    both, ours, theirs = (
        sum(comb(count, 2) for count in Counter(labels).values())
        for labels in (zip(groups, gold, strict=True), groups, gold)
    )
    chance = ours * theirs / comb(len(gold), 2)
    return (both - chance) / ((ours + theirs) / 2 - chance)


def _predict(texts: Sequence[Labelled], model: str, kept: Path | None) -> list[Prediction]:
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    answers = _load(model).predict([text.text for text in texts])
    predictions = [replace(each, id=str(place)) for place, each in enumerate(answers)]
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(predictions))
    return predictions


def _marked(texts: Sequence[Labelled]) -> list[Prediction]:
    return [
        replace(as_prediction(text.text, label), id=str(place))
        for place, text in enumerate(texts)
        for label in text.labels
    ]


def _verdicts(prediction: Prediction) -> Iterator[AspectPrediction | OpinionPrediction]:
    yield from prediction.aspects
    yield from (opinion for opinion in prediction.opinions if opinion.aspect is None)


def _triples(predictions: Sequence[Prediction]) -> set[Triple]:
    """A verdict under "other" claims no theme."""
    return {
        (int(each.id), verdict.theme, verdict.polarity)
        for each in predictions
        for verdict in _verdicts(each)
        if verdict.theme != OTHER
    }


def _nearest_names(predictions: Sequence[Prediction], names: Sequence[str]) -> set[Triple]:
    """The plain way: each term takes the name whose vector is nearest its own."""
    verdicts = [(int(each.id), verdict) for each in predictions for verdict in _verdicts(each)]
    nearest = (embed([verdict.term for _, verdict in verdicts]) @ embed(names).T).argmax(axis=1)
    return {
        (place, names[name], verdict.polarity)
        for (place, verdict), name in zip(verdicts, nearest, strict=True)
    }


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    app()
