"""`python -m cmvfuse.pipeline.rebuild.aligner train|score`."""

import json
import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.stage import BUNDLED
from cmvfuse.pipeline.knowledge.table.wordnet import default_wordnet
from cmvfuse.pipeline.rebuild.aligner.corpus import training_examples
from cmvfuse.pipeline.rebuild.aligner.related import related_words
from cmvfuse.pipeline.rebuild.aligner.score import score_aligner
from cmvfuse.pipeline.rebuild.aligner.train import train_aligner
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Mirror = Annotated[Path, typer.Option(envvar="CMVFUSE_DATA_MIRROR", exists=True)]

logging.getLogger("penman").setLevel(logging.ERROR)  # Silver graphs repeat triples, harmlessly.


class Split(StrEnum):
    dev = "dev"
    test = "test"


@app.command()
def train(mirror: Mirror, out: Annotated[Path, typer.Option()], rounds: int = 3) -> None:
    """Learn from the mirror's unaligned graphs, and write the aligner into the folder OUT."""
    examples = training_examples(mirror)
    note(f"Learning from {len(examples)} sentences.")
    train_aligner(examples, related_words(default_wordnet()), rounds).save(out)


@app.command()
def score(
    mirror: Mirror, model: Path = BUNDLED, split: Split = Split.test, out: Path | None = None
) -> None:
    """Print the scores on LEAMR's gold alignments as JSON, or write them to OUT."""
    scores = {split.value: score_aligner(AlignerModel.load(model), mirror, split.value)}
    if out:
        write_json(out, scores)
    else:
        typer.echo(json.dumps(scores, indent=2))


if __name__ == "__main__":
    app()
