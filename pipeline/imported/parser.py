"""Answering a parse stage's sentences from files."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.imported.corpora.brackets import read_trees
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.imported.formats import Format, files_under, format_of
from cmvfuse.pipeline.imported.graphs import graph_for, read_penman
from cmvfuse.pipeline.imported.index import TextIndex
from cmvfuse.pipeline.imported.projection import Projection
from cmvfuse.pipeline.imported.spelling import overlaps, spell
from cmvfuse.pipeline.runner.task import Parser
from cmvfuse.system.progress import note

_READERS: dict[Format, Callable[[Path], Iterator[Row]]] = {
    "conllu": read_conllu,
    "brackets": read_trees,
    "penman": read_penman,
    "published": read_published,
}
# For each stage: its own format, the columns that answer it, and their name for users.
_WANTED = {
    "parse_dependency": ("conllu", ("heads", "relations"), "dependency trees"),
    "parse_constituency": ("brackets", ("constituents",), "constituency trees"),
    "parse_amr": ("penman", ("amr", "amr_edges"), "AMR graphs"),
}


def load_parser(stage: str, path: Path) -> Parser:
    formats = {file: format_of(file) for file in files_under(path)}
    records = list(_read_records(stage, formats))
    if not records:
        raise InputError(
            f"{path} holds no {_WANTED[stage][2]}",
            f"set {stage}.path to parses of that kind, or to data/none for the bundled parser.",
        )
    # The published tweets have commas where the raw ones have stops.
    commas_stop = "published" in formats.values()
    index = TextIndex((record["words"] for record in records), commas_stop=commas_stop)

    def parse(row: Row) -> Row | None:
        words = [spell(word) for word in row["words"]]
        match = index.find("".join(words))
        if match is None:
            return None
        return _carry_over(words, [records[number] for number in match.records], match.skipped)

    return lambda rows: [parse(row) for row in rows]


def _read_records(stage: str, formats: dict[Path, Format | None]) -> Iterator[Row]:
    """The records that answer `stage`. One folder can serve all three."""
    own_format, columns, _ = _WANTED[stage]
    for file, found in formats.items():
        if found is None and file.stem.upper() not in ("README", "LICENSE"):
            note(f"{file} is in no format of parses, and is left out.")
        if found and found in (own_format, "published"):
            for record in _READERS[found](file):
                if parse := {name: record[name] for name in columns if name in record}:
                    yield {"words": record["words"], **parse}


def _carry_over(words: list[str], records: Sequence[Row], skipped: int) -> Row | None:
    if any(record.keys() != records[0].keys() for record in records):
        return None  # It would be half a graph and half word edges.
    if "amr" in records[0]:
        return {"amr": graph_for(words, records), "amr_edges": None}
    joined = _join(records)
    shared = overlaps(words, list(map(spell, joined["words"])), skipped)
    if not any(shared):
        return None
    projection = Projection(words, shared)
    if "heads" in joined:
        return projection.dependencies(joined["heads"], joined["relations"])
    if "constituents" in joined:
        return projection.constituents(joined["constituents"])
    return {"amr": None, **projection.amr_edges(joined["amr_edges"])}


def _join(records: Sequence[Row]) -> Row:
    """Consecutive records as one, with their word indices moved along."""
    joined: Row = {column: [] for column in records[0]}
    for record in records:
        shift = len(joined["words"])
        for column, values in record.items():
            if column == "heads":
                values = [head and head + shift for head in values]
            elif column in ("constituents", "amr_edges"):
                ends = ("start", "end") if column == "constituents" else ("source", "target")
                values = [item | {end: item[end] + shift for end in ends} for item in values]
            joined[column] += values
    return joined
