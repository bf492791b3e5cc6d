"""Word vectors as text: word2vec, GloVe and ConceptNet Numberbatch."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from cmvfuse.errors import InputError
from cmvfuse.pipeline.knowledge.lemmas import fold
from cmvfuse.system.lines import read_lines

_HEADER = re.compile(r"([0-9]{1,12})[ \t]+([0-9]{1,6})")
_FIELD = re.compile(r"[^ \t]+")  # Other white space occurs inside words.


def to_directions(vectors: np.ndarray) -> np.ndarray:
    """Rows as int8, each scaled to fill the range."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.rint(vectors / np.where(largest, largest, 1) * 127).astype(np.int8)


def entry_name(name: str) -> str | None:
    """A name less ConceptNet's wrapping, or None if that marks it as not English.

    >>> entry_name("/c/en/tea/n"), entry_name("/c/fr/the")
    ('tea', None)
    """
    if not name.startswith("/c/"):
        return name
    return name.split("/")[3] if name.startswith("/c/en/") else None


def is_phrase(name: str) -> bool:
    """Words are looked up one at a time, so a phrase's row would never be read."""
    return " " in name or "_" in name


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def read_vectors(path: Path) -> tuple[list[str], np.ndarray, dict[str, int]]:
    """Stream a file into words, their int8 directions, and counts of the rows left out.

    Of `Apple` and `apple`, the one in lower case is kept; of other repeats, the first.
    """
    directions: dict[str, bytes] = {}
    recased: set[str] = set()
    skipped: Counter[str] = Counter()
    promised = width = rows = 0
    for number, line in enumerate(read_lines(path), start=1):
        if not (line := line.rstrip(" \t\n")):
            continue
        if not rows and not width and (header := _HEADER.fullmatch(line)):
            promised, width = map(int, header.groups())
            continue
        rows += 1
        if line.startswith("/c/") and not line.startswith("/c/en/"):
            skipped["other_languages"] += 1  # Most of a multilingual file: not worth splitting.
            continue
        fields = _FIELD.findall(line)
        width = width or len(fields) - 1
        name, vector = _row(fields, width, f"{path}:{number}")
        word = fold(name)
        if is_phrase(word):
            skipped["phrases"] += 1
        elif not vector.any():
            skipped["zeros"] += 1
        else:
            if word in directions:
                skipped["repeats"] += 1
            if word not in directions or (word == name and word in recased):
                directions[word] = to_directions(vector).tobytes()
                (recased.discard if word == name else recased.add)(word)
    if rows < promised or not rows:
        raise InputError(
            f"{path} holds {rows} vectors" + (f" of the {promised} it announces" if rows else ""),
            "copy the whole file again, or correct the count on its first line.",
        )
    vectors = np.frombuffer(b"".join(directions.values()), np.int8)
    return list(directions), vectors.reshape(len(directions), width), dict(sorted(skipped.items()))


def _row(fields: list[str], width: int, place: str) -> tuple[str, np.ndarray]:
    name, values = fields[: -width or None], fields[-width:]
    fix = "write a word and its numbers on each line, or three columns on each line for triples."
    # GloVe has a few names with spaces inside, which a row that is too wide must not pass for.
    if not width or not name or (len(name) > 1 and is_number(name[-1])):
        wanted = f", not {width}" if width else ""
        raise InputError(f"{place}: {fields[0][:40]!r} has {len(fields) - 1} numbers{wanted}", fix)
    try:
        vector = np.array(values, dtype=np.float64)
    except ValueError as error:
        raise InputError(f"{place}: in the row of {fields[0][:40]!r}, {error}", fix) from None
    if not np.isfinite(vector).all():
        raise InputError(f"{place}: {fields[0][:40]!r} has a number that is not finite", fix)
    return entry_name(" ".join(name)) or "", vector
