"""`python -m cmvfuse.pipeline.rebuild.amr prepare|train|score`."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.pipeline.rebuild.amr.pairs import write_pairs
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
PathOption = Annotated[Path, typer.Option()]


@app.command()
def prepare(mirror: PathOption, out: PathOption, seed: int = 0) -> None:
    """Write the teaching pairs into the folder OUT."""
    from cmvfuse.pipeline.rebuild.amr.prepare import teaching_pairs

    splits = teaching_pairs(mirror, seed)
    write_pairs(out, splits)
    note(", ".join(f"{name}: {len(pairs)} pairs" for name, pairs in splits.items()))


@app.command()
def train(
    data: PathOption,
    out: PathOption,
    base: str = "google-t5/t5-small",
    rank: int = 32,
    learning_rate: float = 2e-3,
    batch_tokens: int = 700,
    epochs: float = 0.7,
    max_seconds: float = float("inf"),
    seed: int = 0,
) -> None:
    """Train on the pairs in DATA, and write the parser's folder."""
    start = time.monotonic()
    from cmvfuse.pipeline.rebuild.amr import train as training

    recipe = training.Recipe(base, rank, learning_rate, batch_tokens, epochs, max_seconds, seed)
    training.train(data, out, recipe, start)


@app.command()
def score(
    model: PathOption,
    mirror: PathOption,
    out: PathOption,
    aligner: Annotated[Path | None, typer.Option(help="By default, the bundled one.")] = None,
    dev: Annotated[bool, typer.Option(help="Use the development sets, to choose by.")] = False,
) -> None:
    """Score a parser's folder on the test sets, and write the figures to OUT as JSON."""
    from cmvfuse.pipeline.rebuild.amr import score as scoring

    figures = scoring.score(model, aligner, mirror, "dev" if dev else "test")
    write_json(out, figures)
    typer.echo(json.dumps(figures))


if __name__ == "__main__":
    app()
