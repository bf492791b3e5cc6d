"""`cmvfuse explain`."""

from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.cli import predict, reading
from cmvfuse.errors import SettingsError

DRAWN = 200


def explain(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .html file to write.")],
    file: predict.OptionalFile = None,
    text: predict.GivenText = None,
    aspects: predict.GivenAspects = None,
    model: predict.ModelFolder = None,
    draw: Annotated[
        int, typer.Option(min=0, help="How many sentences to draw. All of them are counted.")
    ] = DRAWN,
    extract: predict.Extract = True,
    cache: predict.Cache = False,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Write one HTML page: what is praised and complained about, and why the model says so."""
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise SettingsError(f"{output} cannot be the page", "name a file that ends in .html.")
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet, ignore_labels=True
    )
    count, texts = predict.given_texts(file, text, aspects, options, output)

    import cmvfuse
    from cmvfuse.explain.page import write_page
    from cmvfuse.explain.reviews import read_reviews
    from cmvfuse.system.progress import note, with_progress

    predictor = cmvfuse.load(model, cache=cache)
    summary = write_page(
        with_progress(
            "explain", read_reviews(predictor, texts, extract=extract, drawn=draw), count
        ),
        output,
        title=file.name if file and file != Path("-") else "Aspects and sentiment",
        model=predictor.model,
        sought=extract and predictor.finds_aspects,
    )
    predictor.report()
    if summary.drawn < summary.sentences:
        note(
            f"All {summary.sentences:,} sentences are counted, and the first {summary.drawn:,} "
            "are drawn. --draw sets how many."
        )
    note(f"Wrote {output}")
