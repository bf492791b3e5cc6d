"""The steps that `rebuild/dvc.yaml` runs, in their order."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.formats import layout
from cmvfuse.formats.checksums import writing_with_checksums
from rebuild.sentiment.recipes import settings_of

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Location = Annotated[Path, typer.Option()]


@app.command()
def knowledge(out: Location) -> None:
    """Build the knowledge table that the models bring with them."""
    from cmvfuse.pipeline.knowledge.table.build import build_table

    with writing_with_checksums(out) as folder:
        build_table(settings_of("ready").train_knowledge)[0].save(folder)


@app.command()
def gather(mirror: Location, table: Location, out: Location) -> None:
    """Gather every split, in shards without graphs, which is all that the teacher reads."""
    from rebuild.sentiment.corpus import write_gathered
    from rebuild.sentiment.sources import Mirror

    write_gathered(Mirror(mirror), table, out)


@app.command()
def teach(features: Location, teacher: Location, out: Location, workers: int = 1) -> None:
    """Add the unlabelled reviews to the training split, with the teacher's labels."""
    from rebuild.sentiment.teaching import write_taught

    write_taught(features, teacher, out, workers)


@app.command()
def parse(features: Location, out: Location, workers: int = 1) -> None:
    """Give every sentence its views, from the bundled parser."""
    from rebuild.sentiment.corpus import write_parsed

    write_parsed(features, out, workers)


@app.command()
def train(model: str, features: Location, out: Location) -> None:
    """Train MODEL, or resume, into OUT/trained."""
    from cmvfuse.model.training import stage

    link = out / layout.FEATURES
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(features.resolve())
    stage.run(settings_of(model), out)
    link.unlink()


@app.command()
def score(model: Location, features: Location, out: Location, splits: str = "test") -> None:
    """Score a model on each dev set, or each test set."""
    from rebuild.sentiment.scores import write_scores

    write_scores(model, features, splits, out)


if __name__ == "__main__":
    app()
