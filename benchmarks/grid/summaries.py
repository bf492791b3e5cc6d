"""Means and paired comparisons over the recorded runs, as a table's cells."""

from collections.abc import Callable

import numpy as np

from benchmarks.grid.ledger import Entry, right_answers

_RESAMPLES = 5000


def paired_interval(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """The difference in a score, with a 95% bootstrap interval over test items and seeds.

    Args:
        first, second: (seeds, 2, items), the points that each item won and could have won. A score
            is the ratio of their sums. Both get the same items.
    """
    random, items = np.random.default_rng(0), first.shape[-1]
    drawn = random.multinomial(items, np.full(items, 1 / items), _RESAMPLES).astype(float)

    def scores(points: np.ndarray) -> np.ndarray:
        seeds = random.integers(len(points), size=(_RESAMPLES, len(points)))
        ratios = (drawn @ points[:, 0].T) / (drawn @ points[:, 1].T)
        return np.take_along_axis(ratios, seeds, axis=1).mean(axis=1)

    def score(points: np.ndarray) -> float:
        won, possible = points.sum(axis=-1).T
        return float((won / possible).mean())

    low, high = np.percentile(scores(first) - scores(second), [2.5, 97.5])
    return score(first) - score(second), float(low), float(high)


def accuracy_points(entry: Entry) -> np.ndarray:
    right = right_answers(entry)
    return np.stack([right, np.ones_like(right)])


class Runs:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def of(
        self, recipe: str, variant: str, dataset: str, protocol: str = "held-out"
    ) -> list[Entry]:
        wanted = {"recipe": recipe, "variant": variant, "dataset": dataset, "protocol": protocol}
        return [entry for entry in self.entries if wanted.items() <= entry.items()]

    def scores(self, *key: str) -> str:
        """Accuracy / macro-F1 (seeds)."""
        runs = self.of(*key)
        return f"{mean(runs, 'accuracy')} / {mean(runs, 'macro_f1')} ({len(runs)})" if runs else ""

    def gain(
        self,
        recipe: str,
        variant: str,
        over: str,
        dataset: str,
        points: Callable[[Entry], np.ndarray] = accuracy_points,
    ) -> str:
        sides = [self.of(recipe, name, dataset) for name in (variant, over)]
        if variant == over or not all(sides):
            return ""
        first, second = (np.stack([points(entry) for entry in side]) for side in sides)
        gain, low, high = (100 * x for x in paired_interval(first, second))
        text = f"{gain:+.1f} [{low:+.1f}, {high:+.1f}]"
        return f"**{text}**" if low > 0 or high < 0 else text


def mean(runs: list[Entry], column: str) -> str:
    values = [100 * float(entry[column]) for entry in runs if entry[column]]
    if not values:
        return ""
    spread = f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else ""
    return f"{np.mean(values):.2f}{spread}"
