"""The `cmvfuse` command. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import sys
from typing import Annotated

import typer

from cmvfuse.cli import analyze, cache, convert, evaluate, explain, predict, project, report, stage
from cmvfuse.errors import CmvfuseError
from cmvfuse.system.heap import limit_kernel_cache
from cmvfuse.system.process import clean_up_when_told_to_end, spin_briefly

app = typer.Typer(
    help="Aspect-based sentiment analysis by CMV-Fuse.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(project.init)
app.command()(project.use)
app.command()(convert.convert)
app.command()(analyze.analyze)
app.command()(predict.predict)
app.command()(report.report)
app.command()(evaluate.evaluate)
app.command()(explain.explain)
app.command()(stage.stage)
app.add_typer(cache.app, name="cache")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cmvfuse {version('cmvfuse')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # At Python's 700, collecting is an eighth of the imports' time.
    limit_kernel_cache()
    spin_briefly()
    clean_up_when_told_to_end()
    try:
        app()
    except (CmvfuseError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
