"""The columns that every shard starts from. Each view's stages declare those that they add.

Word indices are 0-based within their sentence, character offsets refer to the user's whole text,
and spans exclude their end. A view that is switched off, or that its parser failed on, is null.
"""

import pyarrow as pa

FORMAT_VERSION = 3
"""From 2, a folder of shards has a list of its files. From 3, they hold opinions and labels."""

ID = pa.field("id", pa.int64())
"""The sentence's number within its split. Stages join on it."""

_SPAN = {
    "term": pa.string(),
    "start": pa.int32(),
    "end": pa.int32(),
    "word_start": pa.int16(),  # The words that the span overlaps.
    "word_end": pa.int16(),
    "polarity": pa.string(),
}
# An opinion's aspect may lie in another sentence. Its offsets are null if the text names none.
_OPINION = _SPAN | {"aspect_start": pa.int32(), "aspect_end": pa.int32()}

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
        ("aspects", pa.list_(pa.struct(_SPAN))),
        ("opinions", pa.list_(pa.struct(_OPINION))),
    ]
)
