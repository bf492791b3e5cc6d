"""The figures that `evaluate` reports, as fractions."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

_CALIBRATION_BINS = 10


def polarity_scores(
    labels: np.ndarray,
    probabilities: np.ndarray,
    classes: Sequence[str],
    answers: np.ndarray | None = None,
) -> dict[str, Any]:
    """Accuracy, macro-F1 over the classes that the labels hold, and each class's figures.

    Args:
        answers: if they are not the likeliest classes, as when classes were summed into sides.
    """
    predicted = probabilities.argmax(axis=1) if answers is None else answers
    present = np.unique(labels)
    support, said, right = (
        np.bincount(chosen, minlength=probabilities.shape[1])[present]
        for chosen in (labels, predicted, labels[predicted == labels])
    )
    precision, recall = right / np.maximum(said, 1), right / support
    f1 = 2 * right / (said + support)
    return {
        "accuracy": float((predicted == labels).mean()),
        "macro_f1": float(f1.mean()),
        "calibration_error": calibration_error(labels, probabilities),
        "aspects": len(labels),
        "classes": {
            classes[label]: {
                "precision": float(precision[place]),
                "recall": float(recall[place]),
                "f1": float(f1[place]),
                "aspects": int(support[place]),
            }
            for place, label in enumerate(present)
        },
    }


def calibration_error(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - right)).sum() / len(labels))


def set_f1(gold: Set[Any], found: Set[Any]) -> float:
    return 2 * len(gold & found) / max(1, len(gold) + len(found))


def right_in_every_variant(groups: Sequence[str], right: np.ndarray) -> np.ndarray:
    """For each item, in the order of their names. The mean is the ARTS score."""
    _, items = np.unique(groups, return_inverse=True)
    return np.bincount(items, weights=np.logical_not(right)) == 0
