"""The columns that each stage writes, one row per sentence.

Word indices are 0-based within their sentence, character offsets refer to the user's whole text,
and spans exclude their end. A view that is switched off, or that its parser failed on, is null.
"""

import pyarrow as pa

FORMAT_VERSION = 1

_ID = pa.field("id", pa.int64())
"""The sentence's number within its split. Stages join on it."""

_ASPECT = pa.struct(
    {
        "term": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "word_start": pa.int16(),  # The words that the aspect overlaps.
        "word_end": pa.int16(),
        "polarity": pa.string(),
    }
)
_CONSTITUENT = pa.struct({"start": pa.int16(), "end": pa.int16(), "label": pa.string()})
_AMR_EDGE = pa.struct({"source": pa.int16(), "role": pa.string(), "target": pa.int16()})

SENTENCES = pa.schema(
    [
        _ID,
        ("text_index", pa.int64()),  # Consecutive rows with the same index are one text.
        ("text_id", pa.string()),
        ("group", pa.string()),
        ("source", pa.string()),  # The data set's name.
        ("sentence", pa.string()),  # text[word_starts[0]:word_ends[-1]]
        ("words", pa.list_(pa.string())),  # Never empty.
        ("word_starts", pa.list_(pa.int32())),
        ("word_ends", pa.list_(pa.int32())),
        ("aspects", pa.list_(_ASPECT)),
    ]
)
DEPENDENCY = pa.schema([_ID, ("heads", pa.list_(pa.int16())), ("relations", pa.list_(pa.string()))])
"""Heads are 1-based, and the root's is 0."""

CONSTITUENCY = pa.schema([_ID, ("constituents", pa.list_(_CONSTITUENT))])
"""Phrases in pre-order, not binarised, without the root wrapper and part-of-speech nodes."""

AMR = pa.schema([_ID, ("amr", pa.string()), ("amr_edges", pa.list_(_AMR_EDGE))])
"""PENMAN and word edges. `parse_amr` fills either; `align_amr` adds the edges where they lack."""

KNOWLEDGE = pa.schema([_ID, ("knowledge_rows", pa.list_(pa.int32()))])
"""Each word's row in the knowledge table, or -1."""

FEATURES = pa.schema(
    [
        *SENTENCES,
        # Eq 1: the matrix's entries off the diagonal, as ids of `roles.ROLES`, sorted by source.
        ("amr_sources", pa.list_(pa.int16())),
        ("amr_targets", pa.list_(pa.int16())),
        ("amr_roles", pa.list_(pa.int16())),
        # Eq 2.
        DEPENDENCY.field("heads"),
        # Eq 3: for each depth from 1 to the tree's height, for each word, the first word of its
        # constituent.
        ("constituent_ids", pa.list_(pa.int16())),
        KNOWLEDGE.field("knowledge_rows"),
    ]
)
