"""`cmvfuse cache`: the sentence cache's size, and pruning it."""

import itertools
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from cmvfuse.errors import SettingsError

if TYPE_CHECKING:
    from cmvfuse.pipeline.runner.cache.pruning import Segment

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show what the sentence cache holds, or prune it. CMVFUSE_CACHE names its folder or URL."""
    if context.invoked_subcommand:
        return
    from rich.console import Console
    from rich.filesize import decimal
    from rich.table import Table

    from cmvfuse.pipeline.runner.cache.lookup import index_path, open_cache
    from cmvfuse.pipeline.runner.cache.pruning import list_segments

    store = open_cache()
    segments = list_segments(store)
    print(f"{store.location}: {_amount(segments)}")
    if not segments:
        return
    table = Table("stage", "identity", "holds", "last written", box=None, pad_edge=False)
    indexes = []
    by_folder = sorted(segments, key=lambda segment: segment.folder)
    for folder, group in itertools.groupby(by_folder, lambda segment: segment.folder):
        held = list(group)
        last = held[-1]
        table.add_row(
            last.stage, last.identity, _amount(held), str(date.fromtimestamp(last.written))
        )
        indexes.append(index_path(store, folder))
    Console(markup=False, width=120).print(table)
    if indexed := sum(path.stat().st_size for path in indexes if path.exists()):
        print(f"This machine's index of it takes {decimal(indexed)} in {indexes[0].parent}.")


@app.command()
def prune(
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36500, help="Remove what was parsed before then."),
    ] = None,
    max_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Remove the oldest until it fits, as in 2GB.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Remove everything.")] = False,
    stage: Annotated[str | None, typer.Option(help="Look at this stage alone.")] = None,
    identity: Annotated[str | None, typer.Option(help="Look at this parser alone.")] = None,
) -> None:
    """Remove parses, for everyone who shares the cache. They are made again when needed."""
    from cmvfuse.pipeline.runner.cache.lookup import open_cache
    from cmvfuse.pipeline.runner.cache.pruning import (
        choose_segments,
        list_segments,
        remove_segments,
    )

    if older_than is None and max_size is None and not everything:
        raise SettingsError("nothing says what to prune", "give --older-than, --max-size or --all.")
    limit = None if max_size is None else _bytes_in(max_size)
    age = None if older_than is None else timedelta(days=older_than)
    store = open_cache()
    segments = [
        segment
        for segment in list_segments(store)
        if stage in (None, segment.stage) and segment.identity.startswith(identity or "")
    ]
    if not segments and (stage or identity):
        raise SettingsError(
            f"{store.location} holds nothing of {identity or stage}",
            "run `cmvfuse cache` to see its stages and identities.",
        )
    chosen = segments if everything else choose_segments(segments, older_than=age, max_size=limit)
    remove_segments(store, chosen)
    print(f"Removed {_amount(chosen)} from {store.location}.")


def _amount(segments: list[Segment]) -> str:
    from rich.filesize import decimal

    sentences = sum(segment.sentences for segment in segments)
    return f"{sentences:,} parses in {decimal(sum(segment.size for segment in segments))}"


def _bytes_in(size: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return TypeAdapter(ByteSize).validate_python(size)
    except ValidationError:
        raise SettingsError(
            f"--max-size {size} is not a size", "write it as 500MB or 2GB."
        ) from None
