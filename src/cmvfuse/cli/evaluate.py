"""`cmvfuse evaluate`."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from cmvfuse.cli import reading
from cmvfuse.formats.records import Row, Text

_FIGURES = {
    "accuracy": "Accuracy",
    "accuracy_gain": "Gain over the first",
    "macro_f1": "Macro-F1",
    "span_f1": "Finding the aspects, F1",
    "span_and_polarity_f1": "With their polarity, F1",
    "triplet_f1": "With their opinions, F1",
    "calibration_error": "Calibration error",
}


def evaluate(
    file: reading.InputFile,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", help="ready, small, or a trained model's folder. Repeat it to compare."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line per model.")] = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    labels: reading.Labels = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Score a model on a labelled file: how often it is right, and where it is wrong."""
    from cmvfuse.api.evaluation import evaluate_models
    from cmvfuse.pipeline.ingest.readers import read_texts

    def read(classes: tuple[str, ...]) -> list[Text]:
        given = encoding, columns, labels, skip_invalid, format, sheet
        return list(read_texts(file, reading.read_options(*given, classes=classes)))

    results = evaluate_models(read, models or ["ready"])
    for line in map(json.dumps, results) if as_json else _report(results):
        print(line)


def _report(results: list[Row]) -> Iterator[str]:
    yield f"{results[0]['aspects']:,} labelled aspects. Scores in percent, with 95% intervals.\n"
    rows = [
        [label, *(_figure(scores, key) for scores in results)] for key, label in _FIGURES.items()
    ]
    after = list(_FIGURES).index("macro_f1") + 1
    rows[after:after] = [
        [f"  F1 of {name}", *(_figure(scores["classes"][name], "f1") for scores in results)]
        for name in results[0]["classes"]
    ]
    yield from _table([["", *(scores["model"] for scores in results)], *rows])
    for scores in results:
        yield f"\n{scores['model']}: your labels down, its answers across\n"
        counts = [[label, *map(str, row.values())] for label, row in scores["confusion"].items()]
        yield from _table([["", *scores["confusion"]], *counts])
        if scores["mistakes"]:
            yield f"\n{scores['model']}: its surest mistakes\n"
        for wrong in scores["mistakes"]:
            sure = wrong["probabilities"][wrong["polarity"]]
            # Quoted, so that control characters in a review do not reach the terminal.
            yield (
                f"{wrong['term']!r} in text {wrong['id']!r}: labelled {wrong['label']}, answered "
                f"{wrong['polarity']} ({sure:.0%}): {wrong['sentence']!r}"
            )


def _figure(scores: Row, key: str) -> str:
    if key not in scores:
        return ""
    style = "+.1f" if key.endswith("gain") else ".1f"
    bounds = " to ".join(f"{100 * end:{style}}" for end in scores.get(f"{key}_interval", ()))
    return f"{100 * scores[key]:{style}}" + (bounds and f" ({bounds})")


def _table(rows: list[list[str]]) -> Iterator[str]:
    rows = [row for row in rows if any(row[1:])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "   ".join(map(str.ljust, row, widths, strict=True)).rstrip()
