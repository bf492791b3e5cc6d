"""The steps that `rebuild/dvc.yaml` runs. Each model has a FOLDER, laid out as a project is."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.formats import layout
from rebuild.sentiment.recipes import settings_of

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Location = Annotated[Path, typer.Option()]


@app.command()
def prepare(model: str, folder: Path, mirror: Location) -> None:
    """Gather and parse every split."""
    from rebuild.sentiment.corpus import write_features
    from rebuild.sentiment.sources import Mirror

    write_features(model, Mirror(mirror), folder / layout.FEATURES)


@app.command()
def train(model: str, folder: Path) -> None:
    """Train, or resume."""
    from cmvfuse.model.training import stage

    stage.run(settings_of(model), folder)


@app.command()
def score(folder: Path, out: Location) -> None:
    """Score the trained model on each test set."""
    from rebuild.sentiment.scores import write_scores

    write_scores(folder / layout.TRAINED, folder / layout.FEATURES, out)


if __name__ == "__main__":
    app()
