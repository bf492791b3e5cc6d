"""From one sentence's parses to its columns of `schema.FEATURES`."""

from collections.abc import Sequence

from cmvfuse.formats.records import Row
from cmvfuse.formats.roles import canonical_edge, role_id


def feature_row(row: Row) -> Row:
    """Add the stored matrices to a sentence that has every stage's columns."""
    edges, constituents = row["amr_edges"], row["constituents"]
    amr = (
        dict.fromkeys(("amr_sources", "amr_targets", "amr_roles"))
        if edges is None
        else amr_entries(edges)
    )
    ids = None if constituents is None else constituent_ids(constituents, len(row["words"]))
    return row | amr | {"constituent_ids": ids}


def amr_entries(edges: Sequence[Row]) -> Row:
    """Eq 1 off the diagonal. A cell holds one role: of two between the same words, the first."""
    roles: dict[tuple[int, int], int] = {}
    for edge in edges:
        source, role, target = canonical_edge(edge["source"], edge["role"], edge["target"])
        if source != target:
            roles.setdefault((source, target), role_id(role))
    cells = sorted(roles)
    return {
        "amr_sources": [source for source, _ in cells],
        "amr_targets": [target for _, target in cells],
        "amr_roles": [roles[cell] for cell in cells],
    }


def constituent_ids(constituents: Sequence[Row], words: int) -> list[int]:
    """Eq 3 at every depth: the first word of each word's largest constituent no higher than that.

    Args:
        constituents: in pre-order.
        words: the sentence's length.
    """
    height_above = [0] * words
    by_height: dict[int, list[tuple[int, int]]] = {}
    for constituent in reversed(constituents):  # Children before their parents.
        start, end = constituent["start"], constituent["end"]
        height = 1 + max(height_above[start:end])
        height_above[start:end] = [height] * (end - start)
        by_height.setdefault(height, []).append((start, end))
    ids, level = [], list(range(words))
    for height in sorted(by_height):
        for start, end in by_height[height]:
            level[start:end] = [start] * (end - start)
        ids += level
    return ids
