"""`cmvfuse explain`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.cli import predict, reading
from cmvfuse.errors import InputError, SettingsError

DRAWN = 50


def explain(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .html file to write.")],
    file: predict.OptionalFile = None,
    text: predict.GivenText = None,
    aspects: predict.GivenAspects = None,
    model: predict.ModelFolder = None,
    draw: Annotated[int, typer.Option(min=1, help="How many sentences to explain.")] = DRAWN,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", help="Explain only the text with this id. Repeat it."),
    ] = None,
    extract: predict.Extract = True,
    cache: predict.Cache = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Write a page of why the model gives each verdict: the words, the parses and the views."""
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise SettingsError(f"{output} cannot be the page", "name a file that ends in .html.")
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = predict.given_texts(file, text, aspects, options, output)
    if ids:
        texts = [each for each in texts if each.id in ids]
        count = len(texts)
        if missing := set(ids) - {each.id for each in texts}:
            raise InputError(
                f'no text has the id "{min(missing)}"', "`cmvfuse convert` prints the ids."
            )

    import cmvfuse
    from cmvfuse.explain.page import write_page
    from cmvfuse.explain.reviews import read_reviews
    from cmvfuse.system.progress import note, with_progress

    predictor = cmvfuse.load(model, cache=cache)
    reviews = read_reviews(predictor, islice(texts, draw), extract=extract, limit=draw)
    limit = write_page(
        with_progress("explain", reviews, min(count, draw)),
        output,
        title=file.name if file and file != Path("-") else "Your text",
        texts=count,
        model=predictor.model,
        sought=extract and predictor.finds_aspects,
    )
    predictor.report()
    if limit:
        note(limit)
    note(f"Wrote {output}")
