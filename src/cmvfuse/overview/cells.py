"""The values of a user's columns, as text and as numbers."""

import json
import re
from datetime import datetime, time
from typing import Any

from cmvfuse.pipeline.ingest.readers.records.cells import as_text

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,13})(\.[0-9]{1,17})?")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def as_cell(value: Any) -> str:
    if isinstance(value, list | tuple | dict | bytes):
        value = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return storable(as_text(value, "cell"))


def storable(text: str) -> str:
    """JSON can hold half of an emoji, and UTF-8 cannot. The length stays the same."""
    return _HALF_CHARACTER.sub("\ufffd", text)


def as_number(cell: str) -> float | None:
    """None for a code, such as 007 or one too long for a spreadsheet to keep its digits."""
    return float(cell) if _PLAIN_NUMBER.fullmatch(cell) else None
