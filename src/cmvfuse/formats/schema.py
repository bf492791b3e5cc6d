"""The columns that every shard starts from. Each view's stages declare those that they add.

Word indices are 0-based within their sentence, character offsets refer to the user's whole text,
and spans exclude their end. A view that is switched off, or that its parser failed on, is null.
"""

import pyarrow as pa

FORMAT_VERSION = 2
"""From 2, a folder of shards has a list of its files."""

ID = pa.field("id", pa.int64())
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

SENTENCES = pa.schema(
    [
        ID,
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
