"""Dependency trees in CoNLL-U."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.system.lines import read_lines

_COLUMNS = 10
_FIX = "write each word as ten tab-separated columns, with a blank line after each sentence."


def read_conllu(path: Path) -> Iterator[Row]:
    """Yield each sentence's `words`, `heads`, `relations`, `tags` (Penn) and `joined`.

    `joined` is True for a word that no space follows. Multiword (`1-2`) and empty (`8.1`) rows are
    not words.
    """
    numbered = enumerate(read_lines(path), start=1)
    for blank, block in itertools.groupby(numbered, key=lambda item: not item[1].strip()):
        if not blank:
            rows = [
                (number, line.rstrip("\n").split("\t"))
                for number, line in block
                if not line.startswith("#")
            ]
            if rows:
                yield _sentence(path, rows)


def _sentence(path: Path, rows: list[tuple[int, list[str]]]) -> Row:
    rows = [(number, cells) for number, cells in rows if not _is_extra_row(cells[0])]
    for position, (number, cells) in enumerate(rows, start=1):
        if len(cells) != _COLUMNS:
            raise InputError(f"{path}:{number}: the line has {len(cells)} columns", _FIX)
        if cells[0] != str(position):
            raise InputError(f"{path}:{number}: word {position} is numbered {cells[0]}", _FIX)
        head = cells[6]
        if not head.isdecimal() or int(head) > len(rows) or int(head) == position:
            raise InputError(
                f"{path}:{number}: the head {head} is not another word of this sentence",
                f"give a number from 0 (the root) to {len(rows)} in the seventh column.",
            )
    return {
        "words": [cells[1] for _, cells in rows],
        "heads": [int(cells[6]) for _, cells in rows],
        "relations": [cells[7] for _, cells in rows],
        "tags": [cells[4] for _, cells in rows],
        "joined": ["SpaceAfter=No" in cells[9] for _, cells in rows],
    }


def _is_extra_row(word_id: str) -> bool:
    first, _, second = word_id.replace(".", "-").partition("-")
    return first.isdecimal() and second.isdecimal()
