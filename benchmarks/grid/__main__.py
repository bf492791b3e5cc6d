"""Run the tables' grids, skipping what `results/runs.csv` holds, and write the docs' tables."""

import multiprocessing
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.grid import ledger
from benchmarks.grid.cells import TABLES, Cell, read_cells

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Tables = Annotated[list[str] | None, typer.Argument(help="Names in tables.yaml; by default all.")]
Grids = Annotated[Path, typer.Option(help="Another file like tables.yaml.")]


@app.command()
def run(tables: Tables = None, grids: Grids = TABLES, results: Path = ledger.RESULTS) -> None:
    """Parse, train and score through DVC."""
    from benchmarks.grid.project import PROJECT, train_through_dvc

    for cell in _undone(tables, grids, results):
        train_through_dvc(cell)
        ledger.add_entries(list(ledger.entries_of(cell, PROJECT, _commit())), results)


@app.command()
def shards(tables: Tables = None, grids: Grids = TABLES) -> None:
    """Only parse, into runs/shards/, which is all that `train` needs."""
    from benchmarks.grid.project import build_shards

    for cell in {cell.shards: cell for cell in read_cells(tables or [], grids)}.values():
        build_shards(cell)


@app.command()
def train(
    tables: Tables = None,
    grids: Grids = TABLES,
    results: Path = ledger.RESULTS,
    jobs: Annotated[int, typer.Option(help="Runs at a time.")] = 1,
    commit: Annotated[str, typer.Option(help="For a copy of the code without git.")] = "",
) -> None:
    """Train and score from runs/shards/, on a machine without DVC or the parsers."""
    from benchmarks.grid.shards_only import train_from_shards

    work = partial(train_from_shards, results=results, commit=commit or _commit())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        if not all(list(pool.map(work, _undone(tables, grids, results)))):
            raise typer.Exit(1)


@app.command()
def report() -> None:
    """Rewrite the tables in docs/ from results/runs.csv."""
    from benchmarks.grid.report import write_tables

    write_tables()


def _undone(tables: list[str] | None, grids: Path, results: Path) -> list[Cell]:
    done = {(entry["run"], entry["settings"]) for entry in ledger.read_entries(results)}
    return [
        cell for cell in read_cells(tables or [], grids) if (cell.name, cell.digest) not in done
    ]


def _commit() -> str:
    return subprocess.check_output(["git", "describe", "--always", "--dirty"], text=True).strip()


if __name__ == "__main__":
    app()
