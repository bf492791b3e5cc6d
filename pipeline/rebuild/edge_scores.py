"""How well two sets of word-level AMR edges agree."""

from collections.abc import Iterable


def precision_recall_f1(matched: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": matched / max(predicted, 1),
        "recall": matched / max(gold, 1),
        "f1": 2 * matched / max(predicted + gold, 1),
    }


def word_pairs(edges: Iterable[dict] | None) -> set[tuple[int, int]]:
    """The pairs of different words that edges join, lower index first."""
    pairs = ((edge["source"], edge["target"]) for edge in edges or ())
    return {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}


def edge_f1(
    predicted: Iterable[Iterable[dict] | None], gold: Iterable[Iterable[dict]]
) -> dict[str, float]:
    """Undirected, unlabelled `precision`, `recall` and `f1`, as fractions, over all sentences.

    Each argument holds an `amr_edges` list per sentence; None is a failed parse, and finds nothing.
    """
    matched = found = expected = 0
    for ours, theirs in zip(map(word_pairs, predicted), map(word_pairs, gold), strict=True):
        matched += len(ours & theirs)
        found += len(ours)
        expected += len(theirs)
    return precision_recall_f1(matched, found, expected)
