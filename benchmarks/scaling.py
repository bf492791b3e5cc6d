"""Time and peak memory of every stage and command, as the input grows.

python -m benchmarks.scaling stages 10000 100000
python -m benchmarks.scaling commands 1 1000 50000 --kind tweets
python -m benchmarks.scaling crowded
"""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.cli.stage import STAGES
from cmvfuse.formats import layout
from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts
from cmvfuse.project.create import create_project
from cmvfuse.project.editing import write_params

app = typer.Typer(add_completion=False)
Mirror = Annotated[Path, typer.Option(envvar="CMVFUSE_DATA_MIRROR", exists=True)]

_SENTENCES_PER_LONG_REVIEW = 20
_FIRST_STEPS = 320
"""Aspects to train on. The whole corpus is loaded all the same."""
_FROM_PYTHON = """
import json, sys, cmvfuse
cmvfuse.load(sys.argv[2]).predict([json.loads(line)["text"] for line in open(sys.argv[1])])
"""


class Kind(StrEnum):
    reviews = "reviews"
    tweets = "tweets"
    long_reviews = "long-reviews"


_SOURCES = {
    Kind.reviews: "semeval14/Laptops_Train_v2.xml",
    Kind.tweets: "twitter/train.raw",
    Kind.long_reviews: "semeval14/Laptops_Train_v2.xml",
}


def write_corpus(path: Path, mirror: Path, kind: Kind, sentences: int) -> None:
    """Real sentences, each with a random word added, so that no parse is ever reused."""
    texts = list(read_texts(mirror / _SOURCES[kind], ReadOptions()))
    words = sorted({word for text in texts for word in text.text.split() if word.isalpha()})
    draw = random.Random(0)
    per_line = _SENTENCES_PER_LONG_REVIEW if kind is Kind.long_reviews else 1

    def lines() -> Iterator[dict]:
        stream = itertools.islice(itertools.cycle(texts), sentences)
        while group := list(itertools.islice(stream, per_line)):
            joined, aspects = "", []
            for text in group:
                joined += f"{draw.choice(words).title()} "
                aspects += [
                    {"term": a.term, "start": len(joined) + a.start, "polarity": a.polarity}
                    for a in text.aspects
                ]
                joined += f"{text.text} "
            yield {"text": joined, "aspects": aspects}

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines())


def measure(label: str, size: int, command: list[str], folder: Path) -> None:
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        environment = os.environ | {"CMVFUSE_CACHE": str(folder / "cache")}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log").read_text()[-2000:])
    figures = {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": usage.ru_maxrss // 1024,
    }
    print(json.dumps({"what": label, "sentences": size, **figures}), flush=True)


@app.command()
def stages(
    sizes: list[int], mirror: Mirror, kind: Kind = Kind.reviews, backend: str = "direct"
) -> None:
    """Each stage through DVC, with a cold cache, up to the first training steps."""
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            root = Path(name)
            create_project(root)
            write_corpus(root / layout.DATASETS / "large" / "train.jsonl", mirror, kind, size)
            changes = {
                "dataset": "large",
                "parse_amr.backend": backend,
                "ingest.dev_share": 0.0,
                "ingest.test_share": 0.0,
                "train.epochs": 1,
                "train.max_examples": _FIRST_STEPS,
            }
            write_params(root / layout.PARAMS, changes)
            for stage in list(STAGES)[:-1]:
                measure(stage, size, ["dvc", "repro", "--single-item", stage], root)


@app.command()
def commands(
    sizes: list[int],
    mirror: Mirror,
    kind: Kind = Kind.reviews,
    only: list[str] | None = None,
    model: str = "ready",
) -> None:
    """Each command, and prediction from Python, start-up included."""
    given = ["in.jsonl", "--model", model]
    every = {
        "convert": ["cmvfuse", "convert", "in.jsonl"],
        "analyze": ["cmvfuse", "analyze", "in.jsonl", "--amr-backend", "direct"],
        "predict": ["cmvfuse", "predict", *given, "-o", "out.jsonl"],
        "themes": ["cmvfuse", "predict", *given, "-o", "out.parquet", "--themes", "auto"],
        "ray": ["cmvfuse", "predict", *given, "-o", "out.jsonl", "--engine", "ray"],
        "report": ["cmvfuse", "report", *given, "-o", "report.html"],
        "evaluate": ["cmvfuse", "evaluate", *given],
        "explain": ["cmvfuse", "explain", *given, "-o", "why.html"],
        "python": [sys.executable, "-c", _FROM_PYTHON, "in.jsonl", model],
    }
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            write_corpus(Path(name) / "in.jsonl", mirror, kind, size)
            for label in only or every:
                measure(label, size, every[label], Path(name))


@app.command()
def crowded(mirror: Mirror, size: int = 500, model: str = "ready") -> None:
    """`predict` on one thread and on all, while a loop keeps each core busy."""
    busy = [sys.executable, "-c", "while True: pass"]
    cores = os.process_cpu_count() or 1
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        write_corpus(Path(name) / "in.jsonl", mirror, Kind.reviews, size)
        for _ in range(cores):
            stack.callback(stack.enter_context(subprocess.Popen(busy)).kill)
        for threads in (1, cores):
            os.environ["OMP_NUM_THREADS"] = str(threads)
            command = ["cmvfuse", "predict", "in.jsonl", "--model", model]
            measure(f"{threads} of {cores} threads", size, command, Path(name))


if __name__ == "__main__":
    app()
