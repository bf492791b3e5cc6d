"""`python -m cmvfuse.pipeline.rebuild.knowledge score`."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.system.files import write_json

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
PathOption = Annotated[Path, typer.Option()]


@app.callback()
def main() -> None:
    """Measure the knowledge vectors. `train_knowledge` makes them."""


@app.command()
def score(mirror: PathOption, out: PathOption) -> None:
    """Write link prediction on WN18RR, and the coverage of Rest14, to the JSON file OUT."""
    from cmvfuse.pipeline.knowledge.table.distmult import Schedule
    from cmvfuse.pipeline.rebuild.knowledge import scores

    links = scores.LINK_SCHEDULE
    as_for_the_table = Schedule(links.dimensions, links.epochs)
    figures = {
        "wn18rr": scores.wn18rr_scores(mirror, links, ["valid", "test"]),
        "wn18rr_table_schedule": scores.wn18rr_scores(mirror, as_for_the_table, ["valid"]),
        "rest14": scores.rest14_coverage(mirror),
    }
    write_json(out, figures)


if __name__ == "__main__":
    app()
