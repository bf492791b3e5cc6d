"""Each sentence's parses, for `analyze`."""

from collections.abc import Iterable, Iterator

from cmvfuse.formats.layout import KNOWLEDGE_TABLE, PARAMS
from cmvfuse.formats.records import Row, Text
from cmvfuse.pipeline.analysis import Analyzer
from cmvfuse.pipeline.imported.corpora.brackets import write_tree
from cmvfuse.pipeline.ingest.segmentation import sentence_rows
from cmvfuse.settings import Settings, load_settings, validate_settings


def make_analyzer(amr_backend: str | None, *, cache: bool) -> Analyzer:
    """In a project, with its parsers."""
    in_project = PARAMS.exists() and b"parse_amr" in PARAMS.read_bytes()
    values = (load_settings() if in_project else Settings()).model_dump(mode="json")
    if amr_backend not in (None, values["parse_amr"]["backend"]):
        values["parse_amr"] = {"backend": amr_backend}
    settings = validate_settings(values | {"views": {"knowledge": False}}, "the AMR backend")
    return Analyzer(settings, KNOWLEDGE_TABLE, cache=cache)


def parses_of(analyzer: Analyzer, texts: Iterable[Text]) -> Iterator[Row]:
    for row in analyzer.add_views(sentence_rows(texts, "input")):
        constituents, edges = row["constituents"], row["amr_edges"]
        yield {
            "id": row["text_id"],
            "words": row["words"],
            "offsets": list(map(list, zip(row["word_starts"], row["word_ends"], strict=True))),
            "heads": row["heads"],
            "relations": row["relations"],
            "tree": None if constituents is None else write_tree(row["words"], constituents),
            "amr": row["amr"],
            "amr_edges": [[edge["source"], edge["role"], edge["target"]] for edge in edges or []],
        }
