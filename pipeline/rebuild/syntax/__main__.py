"""`python -m cmvfuse.pipeline.rebuild.syntax prepare|train|score`."""

import dataclasses
import json
import math
import time
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.pipeline.imported.corpora.brackets import read_trees
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.rebuild import held_out
from cmvfuse.pipeline.rebuild.syntax.corpus import build_corpus, read_corpus, write_corpus
from cmvfuse.system.files import write_json

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Task = Annotated[str, typer.Argument(help="dependency, constituency or amr_direct")]
Location = Annotated[Path, typer.Option()]


@app.command()
def prepare(mirror: Location, out: Location) -> None:
    """Gather the training and validation sentences of all three parsers into one file."""
    corpus = build_corpus(mirror)
    write_corpus(corpus, out)
    typer.echo(json.dumps({source: len(rows) for source, rows in corpus.items()}))


@app.command()
def train(
    task: Task,
    corpus: Location,
    out: Location,
    max_seconds: Annotated[float, typer.Option(help="Fit the schedule into this time.")] = math.inf,
    epochs: float | None = None,
    learning_rate: float | None = None,
    word_masking: float | None = None,
    consistency: float | None = None,
    batch_pieces: int | None = None,
) -> None:
    """Train a parser, write its folder, and print its validation scores."""
    deadline = time.monotonic() + max_seconds
    from cmvfuse.pipeline.rebuild.syntax.recipes import RECIPES
    from cmvfuse.pipeline.rebuild.syntax.trainer import train_parser

    given: dict = {
        "epochs": epochs,
        "learning_rate": learning_rate,
        "word_masking": word_masking,
        "consistency": consistency,
        "batch_pieces": batch_pieces,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    recipe = dataclasses.replace(RECIPES[task], **changes)
    typer.echo(json.dumps(train_parser(read_corpus(corpus), recipe, out, deadline)))


@app.command()
def score(task: Task, model: Location, mirror: Location, out: Location) -> None:
    """Score a parser's folder on its test set, as the pipeline runs it."""
    from cmvfuse.pipeline.biaffine.folder import load_parser
    from cmvfuse.pipeline.rebuild.syntax.measures import MEASURES

    amrbart = sorted(mirror.glob("parses_cmvfuse/*_amrbart/test.json.gz"))
    test_sets = {
        "dependency": read_conllu(mirror / held_out.EWT_TEST),
        "constituency": read_trees(mirror / held_out.MCTB_REVIEW),
        "amr_direct": (row for path in amrbart for row in read_published(path)),
    }
    gold = list(test_sets[task])
    predicted = load_parser(model, task)([{"words": row["words"]} for row in gold])
    scores = {name: round(value, 4) for name, value in MEASURES[task](predicted, gold).items()}
    figures = {"sentences": len(gold), **scores}
    write_json(out, figures)
    typer.echo(json.dumps(figures))


if __name__ == "__main__":
    app()
