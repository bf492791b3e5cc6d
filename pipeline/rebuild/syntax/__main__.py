"""`python -m cmvfuse.pipeline.rebuild.syntax prepare|train|score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.pipeline.imported.corpora.brackets import read_trees
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.rebuild import held_out
from cmvfuse.pipeline.rebuild.syntax.corpus import build_corpus, read_corpus, write_corpus
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe
from cmvfuse.system.files import write_json

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Location = Annotated[Path, typer.Option()]


@app.command()
def prepare(mirror: Location, out: Location) -> None:
    """Gather the training and validation sentences of all three heads into one file."""
    corpus = build_corpus(mirror)
    write_corpus(corpus, out)
    typer.echo(json.dumps({source: len(rows) for source, rows in corpus.items()}))


@app.command()
def train(
    corpus: Location,
    out: Location,
    steps: int = Recipe.steps,
    learning_rate: float = Recipe.learning_rate,
    word_masking: float = Recipe.word_masking,
    batch_pieces: int = Recipe.batch_pieces,
) -> None:
    """Train the parser, or resume, write its folder, and print its validation scores."""
    from cmvfuse.pipeline.rebuild.syntax.trainer import train_parser

    recipe = Recipe(
        steps=steps,
        learning_rate=learning_rate,
        word_masking=word_masking,
        batch_pieces=batch_pieces,
    )
    typer.echo(json.dumps(train_parser(read_corpus(corpus), recipe, out)))


@app.command()
def score(model: Location, mirror: Location, out: Location) -> None:
    """Score each head of a parser's folder on its test set, as the pipeline runs it."""
    from cmvfuse.pipeline.biaffine.folder import load_parser
    from cmvfuse.pipeline.rebuild.syntax.measures import score_heads

    amrbart = sorted(mirror.glob("parses_cmvfuse/*_amrbart/test.json.gz"))
    test_sets = {
        "dependency": list(read_conllu(mirror / held_out.EWT_TEST)),
        "constituency": list(read_trees(mirror / held_out.MCTB_REVIEW)),
        "amr_direct": [row for path in amrbart for row in read_published(path)],
    }
    scores = score_heads(load_parser(model), test_sets)
    write_json(out, scores)
    typer.echo(json.dumps(scores))


if __name__ == "__main__":
    app()
