"""How a sentence is named, and how what became of it is written down.

Fresh results take the same form as cached ones, so a warm cache cannot change a stage's output.
"""

import hashlib
import json
from collections.abc import Iterable

from cmvfuse.formats.records import Row

Key = bytes
"""A hash of all that a parser sees of a sentence."""

Outcome = str
"""JSON: the stage's columns; `null` if the parser gave up; or the message of what it raised."""

KEY_BYTES = 16

encode = json.JSONEncoder(separators=(",", ":"), sort_keys=True).encode


def name_sentences(rows: Iterable[Row], reads: tuple[str, ...]) -> tuple[list[Key], dict[Key, Row]]:
    """Each row's key, and the distinct sentences, cut down to the columns in `reads`."""
    keys, sentences = [], {}
    for row in rows:
        seen = {name: row[name] for name in reads}
        key = hashlib.blake2b(encode(seen).encode(), digest_size=KEY_BYTES).digest()
        keys.append(key)
        sentences[key] = seen
    return keys, sentences


def has_failed(outcome: Outcome) -> bool:
    return not outcome.startswith("{")


def has_raised(outcome: Outcome) -> bool:
    """Such a sentence is tried again by every run: the fault may have been the machine's."""
    return outcome.startswith('"')


def reason_of(failure: Outcome) -> str:
    return json.loads(failure) or "the parser gave no result"


def columns_of(outcome: Outcome, names: list[str]) -> Row:
    return dict.fromkeys(names) if has_failed(outcome) else json.loads(outcome)
