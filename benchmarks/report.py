"""Time and peak memory of `cmvfuse report`, less the model, and how soon its page opens.

python -m benchmarks.report 10000 100000

DMASTE's training reviews go round and round, with made-up columns, and their labels stand for the
model's answers. The files are left in the working folder.
"""

import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.browser import chromium
from benchmarks.scaling import Mirror, measure
from cmvfuse.formats.records import Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.overview.groups import make_groupings
from cmvfuse.overview.writing import write_report
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.pipeline.ingest.readers.spool import Spool

_THEMES = 20
_TWO_YEARS = timedelta(days=730)


def as_prediction(text: Text) -> Prediction:
    """A theme is given by its words' length, since finding themes is measured elsewhere."""

    def theme(words: str) -> str:
        return f"theme {len(words) % _THEMES}"

    aspects = [
        AspectPrediction(a.term, a.start, a.end, polarity, {polarity: 0.9}, None, theme(a.term))
        for a in text.aspects
        for polarity in [a.polarity or "neutral"]
    ]
    opinions = [
        OpinionPrediction(
            o.term, o.start, o.end, o.polarity or "neutral", 0.9, o.aspect, theme(o.term)
        )
        for o in text.opinions
    ]
    return Prediction(text.id, text.text, aspects, opinions=opinions)


def predictions(mirror: Path, size: int) -> Iterator[Prediction]:
    files = sorted(mirror.glob("dmaste/*/train.txt"))
    real = [as_prediction(text) for file in files for text in read_texts(file)]
    draw = random.Random(0)
    for number, prediction in enumerate(islice(cycle(real), size)):
        columns = {
            "product": f"Product {draw.randrange(50)}",
            "date": str(datetime(2024, 1, 1) + draw.random() * _TWO_YEARS),
        }
        yield replace(prediction, id=str(number), columns=columns)


def main(
    sizes: list[int], mirror: Mirror, out: Annotated[Path | None, typer.Option(hidden=True)] = None
) -> None:
    if out:
        spool = Spool(predictions(mirror, sizes[0]))
        write_report(spool, [out], out.name, make_groupings(spool, ["product", "date"]))
        return
    for size in sizes:
        for name in (f"report-{size}.html", f"report-{size}.xlsx"):
            command = [sys.executable, "-m", "benchmarks.report", str(size), "--out", name]
            measure(name, size, [*command, "--mirror", str(mirror)], Path.cwd())
        _time_opening(Path(f"report-{size}.html"))


def _time_opening(page: Path) -> None:
    with chromium() as browser:
        for part in ("summary", "quotes"):
            tab, start = browser.new_page(offline=True), time.perf_counter()
            tab.goto(f"{page.resolve().as_uri()}#{part}")
            tab.evaluate("new Promise(requestAnimationFrame)")
            print(f"{page.name} opens at its {part} in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    typer.run(main)
