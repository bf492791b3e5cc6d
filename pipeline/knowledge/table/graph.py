"""A knowledge graph as numbered triples."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

Triple = tuple[str, str, str]
"""The names of a head, a relation and a tail."""


@dataclass(frozen=True, eq=False)
class Graph:
    entities: dict[str, int]
    relations: dict[str, int]
    triples: np.ndarray
    """(triples, 3): the numbers of a head, a relation and a tail."""

    @classmethod
    def of(cls, triples: Iterable[Triple], also: Iterable[str] = ()) -> Self:
        """Number the names as they first appear. `also` names entities that may lack triples."""
        entities = {name: number for number, name in enumerate(dict.fromkeys(also))}
        relations: dict[str, int] = {}
        numbers = (
            (
                entities.setdefault(head, len(entities)),
                relations.setdefault(relation, len(relations)),
                entities.setdefault(tail, len(entities)),
            )
            for head, relation, tail in triples
        )
        return cls(entities, relations, np.fromiter(numbers, dtype=(np.int64, 3)))
