"""A user's own knowledge graph: a head, a relation and a tail on each line."""

import csv
from collections.abc import Iterator
from pathlib import Path

from cmvfuse.errors import InputError
from cmvfuse.pipeline.knowledge.table.graph import Triple
from cmvfuse.pipeline.knowledge.table.vectors import is_number
from cmvfuse.system.lines import read_lines

_HEADERS = (["head", "relation", "tail"], ["subject", "predicate", "object"])
_FIX = "write a head, a relation and a tail on each line, between tabs (commas in a .csv file)."


def holds_triples(path: Path) -> bool:
    """Whether the first line has a relation in the place of a vector's first number."""
    _, cells = next(_rows(path), (0, []))
    return ".csv" in _suffixes(path) or (len(cells) > 1 and not is_number(cells[1].split(" ")[0]))


def read_triples(path: Path) -> Iterator[Triple]:
    found = False
    for number, cells in _rows(path):
        if len(cells) != 3 or not all(cells):
            filled = sum(map(bool, cells))
            raise InputError(f"{path}:{number}: the line fills {filled} columns, not 3", _FIX)
        if found or [cell.lower() for cell in cells] not in _HEADERS:
            found = True
            yield cells[0], cells[1], cells[2]
    if not found:
        raise InputError(f"{path} holds no triples", _FIX)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    commas = ".csv" in _suffixes(path)
    for number, line in enumerate(read_lines(path), start=1):
        try:
            cells = (
                next(csv.reader([line])) if commas else line.split("\t" if "\t" in line else None)
            )
        except csv.Error as error:
            raise InputError(f"{path}:{number}: {error}", _FIX) from None
        if any(cells := [cell.strip() for cell in cells]):
            yield number, cells


def _suffixes(path: Path) -> list[str]:
    return [suffix.lower() for suffix in path.suffixes]
