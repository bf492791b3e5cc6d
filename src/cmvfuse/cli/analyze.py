"""`cmvfuse analyze`."""

from typing import Annotated, Any

import typer

from cmvfuse.cli import reading
from cmvfuse.cli.predict import Cache
from cmvfuse.formats.layout import KNOWLEDGE_TABLE, PARAMS
from cmvfuse.formats.records import Row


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
    from cmvfuse.pipeline.analysis import Analyzer, in_chunks
    from cmvfuse.pipeline.ingest.readers import checked_texts
    from cmvfuse.pipeline.ingest.segmentation import sentence_rows
    from cmvfuse.pipeline.writers import write_lines
    from cmvfuse.settings import Settings, load_settings, validate_settings
    from cmvfuse.system.progress import progress_bar

    in_project = PARAMS.exists() and b"parse_amr" in PARAMS.read_bytes()
    values = (load_settings() if in_project else Settings()).model_dump(mode="json")
    if amr_backend not in (None, values["parse_amr"]["backend"]):
        values["parse_amr"] = {"backend": amr_backend}
    settings = validate_settings(values | {"views": {"knowledge": False}}, "--amr-backend")
    analyzer = Analyzer(settings, KNOWLEDGE_TABLE, cache=cache)
    options = reading.read_options(
        encoding, columns, None, skip_invalid, format, sheet,
        pretokenized=pretokenized, ignore_labels=True,
    )  # fmt: skip
    count, texts = checked_texts(file, options)
    with progress_bar("analyze", count) as advance:
        for chunk in in_chunks(texts, early=True):
            write_lines(map(_line, analyzer.add_views(sentence_rows(chunk, "input"))), None)
            advance(len(chunk))
    analyzer.report_failures()


def _line(row: Row) -> dict[str, Any]:
    from cmvfuse.pipeline.imported.corpora.brackets import write_tree

    constituents, edges = row["constituents"], row["amr_edges"]
    return {
        "id": row["text_id"],
        "words": row["words"],
        "offsets": list(zip(row["word_starts"], row["word_ends"], strict=True)),
        "heads": row["heads"],
        "relations": row["relations"],
        "tree": None if constituents is None else write_tree(row["words"], constituents),
        "amr": row["amr"],
        "amr_edges": [[edge["source"], edge["role"], edge["target"]] for edge in edges or []],
    }
