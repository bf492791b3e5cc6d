"""The readers that `ingest`, `convert`, `analyze` and `predict` share."""

from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.reading import (
    checked_texts,
    make_text,
    read_texts,
    texts_from_records,
)

__all__ = ["ReadOptions", "checked_texts", "make_text", "read_texts", "texts_from_records"]
