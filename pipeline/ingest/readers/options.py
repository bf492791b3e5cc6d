"""What a user can say about a file, and the limits on any file."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import CONFLICT, POLARITIES

MAX_TEXT_CHARS = 100_000
MAX_ASPECTS = 1_000
CHARS_PER_ASPECT = 3
"""A long text may have more than `MAX_ASPECTS`, so that whatever a model finds reads back."""
MAX_ASPECT_CHARS = 500
MAX_RECORD_CHARS = 5_000_000
MAX_NESTING = 32

COLUMN_NAMES = {
    "text": ("text", "sentence", "review"),
    "aspect": (
        "aspects",
        "aspect",
        "term",
        "span",
        "target",
        "targets",
        "aspectterm",
        "aspectterms",
    ),
    "polarity": (
        "polarity",
        "label",
        "sentiment",
        "polarities",
        "labels",
        "sentiments",
        "aspectpolarity",
        "aspectsentiment",
    ),
    "id": ("id",),
    "start": ("start", "from", "startoffset", "startchar", "charstart"),
    "end": ("end", "to", "endoffset", "endchar", "charend"),
    "ordinal": ("ordinal",),
}
"""For each role, the columns that play it unless the user names another."""


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a role to the file's column, as in `{"text": "Body"}`. An empty name means none."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """From the file's label to one of `classes`, or to `conflict`, which drops the aspect."""
    skip_invalid: bool = False
    format: str | None = None
    """A name in the table of formats. Otherwise the file's name and first lines tell."""
    sheet: str | None = None
    """A workbook's sheet, or the key of one of a JSON object's lists."""
    pretokenized: bool = False
    ignore_labels: bool = False
    """Give no polarities or opinions, and let no label stop the reading. Conflicts still go."""
    only_implicit: bool = False
    """Keep only the XML aspects that are marked `implicit_sentiment="True"`."""
    classes: tuple[str, ...] = POLARITIES

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise SettingsError(
                f"{self.encoding} is not a text encoding", "name one such as cp1252 or utf-16."
            ) from None
        for role in self.columns:
            check_choice(role, COLUMN_NAMES, "a column's role (write it as in text=Body)")
        for polarity in self.labels.values():
            check_choice(polarity.lower(), [*map(str.lower, self.classes), CONFLICT], "a polarity")


def check_choice(value: str, choices: Collection[str], kind: str) -> None:
    if value not in choices:
        raise SettingsError(f'"{value}" is not {kind}', f"name one of {', '.join(choices)}.")
