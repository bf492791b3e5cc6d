"""`cmvfuse analyze`."""

from typing import Annotated

import typer

from cmvfuse.cli import reading
from cmvfuse.cli.predict import Cache


def analyze(
    file: reading.InputFile,
    pretokenized: reading.Pretokenized = False,
    amr_backend: Annotated[str | None, typer.Option(help="amrlib, direct or amrbart.")] = None,
    cache: Cache = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Print each sentence's parses, as JSON Lines. In a project, its parsers are used."""
    from cmvfuse.api.parses import make_analyzer, parses_of
    from cmvfuse.pipeline.analysis import in_chunks
    from cmvfuse.pipeline.ingest.readers import checked_texts
    from cmvfuse.pipeline.writers import write_lines
    from cmvfuse.system.progress import progress_bar

    analyzer = make_analyzer(amr_backend, cache=cache)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet,
        pretokenized=pretokenized, ignore_labels=True,
    )  # fmt: skip
    count, texts = checked_texts(file, options)
    with progress_bar("analyze", count) as advance:
        for chunk in in_chunks(texts, early=True):
            write_lines(parses_of(analyzer, chunk), None)
            advance(len(chunk))
    analyzer.report_failures()
