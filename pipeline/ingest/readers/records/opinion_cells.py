"""The opinions on a row of our own tables, which a person may have edited."""

from collections.abc import Mapping
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Fault, Mention
from cmvfuse.pipeline.ingest.readers.records.cells import as_list, as_offset, as_text, is_empty

COLUMNS = {
    "term": "opinions",
    "polarity": "opinion_polarities",
    "probability": "opinion_probabilities",
    "start": "opinion_starts",
    "end": "opinion_ends",
}
"""The column for each field of an opinion. A cell lists that field for each opinion of its row."""
SEPARATOR = " | "
"""Spreadsheet programs may split a cell at a comma or a semicolon."""


def are_in(record: Mapping[Any, Any]) -> bool:
    return COLUMNS["term"] in record and COLUMNS["polarity"] in record


def are_filled(record: Mapping[Any, Any]) -> bool:
    return are_in(record) and not is_empty(record[COLUMNS["term"]])


def read(cells: Mapping[str, Any], text: str, is_lenient: bool) -> list[Mention]:
    """The words decide. Offsets only tell their occurrences apart, and may be left as they were."""
    if is_empty(cells["term"]):
        return []
    starts, ends = (
        [as_offset(offset, "opinion's offset") for offset in _items(cells[field])]
        for field in ("start", "end")
    )
    stored = [
        Mention(text[start:end], start, end) for start, end in zip(starts, ends, strict=False)
    ]
    opinions = stored
    if cells["term"] != SEPARATOR.join(opinion.term or "" for opinion in stored):
        opinions = []
        for term in (as_text(item, "opinion") for item in _items(cells["term"]) if item != ""):
            known = next((opinion for opinion in stored if opinion.term == term), None)
            stored = [opinion for opinion in stored if opinion is not known]
            opinions.append(known or Mention(term))
    labels = _items(cells["polarity"])
    if len(labels) == len(opinions):
        for opinion, label in zip(opinions, labels, strict=True):
            opinion.label = None if is_empty(label) else label
    elif labels and opinions and not is_lenient:
        raise Fault(
            f"it has {len(opinions)} opinions but {len(labels)} opinion_polarities",
            "give one for each, separated by |, or none if they are the aspect's polarity.",
        )
    return opinions


def _items(cell: Any) -> list[Any]:
    if (items := as_list(cell)) is not None:
        return items
    return [] if is_empty(cell) else [item.strip() for item in as_text(cell, "opinion").split("|")]
