"""Means and paired comparisons over the recorded runs, as a table's cells."""

import numpy as np

from benchmarks.grid.ledger import Entry, right_answers

_RESAMPLES = 5000


def paired_interval(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """The difference in the share right, with a 95% bootstrap interval over test aspects and seeds.

    Args:
        first, second: (seeds, aspects), 1 where the answer was right. Both get the same aspects.
    """
    random, aspects = np.random.default_rng(0), first.shape[1]
    drawn = random.multinomial(aspects, np.full(aspects, 1 / aspects), _RESAMPLES) / aspects

    def accuracies(right: np.ndarray) -> np.ndarray:
        seeds = random.integers(len(right), size=(_RESAMPLES, len(right)))
        return np.take_along_axis(drawn @ right.T, seeds, axis=1).mean(axis=1)

    low, high = np.percentile(accuracies(first) - accuracies(second), [2.5, 97.5])
    return float(first.mean() - second.mean()), float(low), float(high)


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

    def gain(self, recipe: str, variant: str, over: str, dataset: str) -> str:
        sides = [self.of(recipe, name, dataset) for name in (variant, over)]
        if variant == over or not all(sides):
            return ""
        first, second = (np.stack([right_answers(entry) for entry in side]) for side in sides)
        gain, low, high = (100 * x for x in paired_interval(first, second))
        text = f"{gain:+.1f} [{low:+.1f}, {high:+.1f}]"
        return f"**{text}**" if low > 0 or high < 0 else text


def mean(runs: list[Entry], column: str) -> str:
    values = [100 * float(entry[column]) for entry in runs if entry[column]]
    if not values:
        return ""
    spread = f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else ""
    return f"{np.mean(values):.2f}{spread}"
