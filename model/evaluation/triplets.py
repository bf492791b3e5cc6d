"""Triplets of an aspect, an opinion and a polarity: those that a split marks, and those found."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from cmvfuse.formats.records import Row
from cmvfuse.model.evaluation.scores import set_f1

_COLUMNS = ("text_index", "text_id", "source", "opinions")

Triplet = tuple[int | None, int | None, int, int, str]
"""The aspect's offsets, which are None if the text names none; the opinion's; and the polarity."""


def triplets_by_text(table: pa.Table, opinions: Iterable[Row]) -> list[Row]:
    """Each text's `id`, and its `marked` and `found` triplets.

    A data set is judged on what it marks: perhaps no opinions, or none without a named aspect.
    """
    sentences = table.select(_COLUMNS).to_pylist()
    kinds = {
        (row["source"], opinion["aspect_start"] is None)
        for row in sentences
        for opinion in row["opinions"]
    }
    texts: dict[int, Row] = {}
    for row in sentences:
        if kinds & {(row["source"], True), (row["source"], False)}:
            new = {"id": row["text_id"], "marked": [], "found": []}
            texts.setdefault(row["text_index"], new)["marked"] += [
                _triplet(opinion["aspect_start"], opinion["aspect_end"], opinion)
                for opinion in row["opinions"]
                if opinion["polarity"]
            ]
    for opinion in opinions:
        aspect = opinion["aspect"] or {"start": None, "end": None}
        if (opinion["source"], opinion["aspect"] is None) in kinds:
            triplet = _triplet(aspect["start"], aspect["end"], opinion)
            texts[opinion["text_index"]]["found"].append(triplet)
    return list(texts.values())


def _triplet(aspect_start: int | None, aspect_end: int | None, opinion: Row) -> Triplet:
    return aspect_start, aspect_end, opinion["start"], opinion["end"], opinion["polarity"]


def triplet_f1(texts: Sequence[Row]) -> float:
    marked, found = (
        {(number, *triplet) for number, text in enumerate(texts) for triplet in text[side]}
        for side in ("marked", "found")
    )
    return set_f1(marked, found)
