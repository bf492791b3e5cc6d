"""How far a score could be off, by drawing the texts again at random."""

import numpy as np

_RESAMPLES = 1000


def resampled_scores(confusions: np.ndarray) -> dict[str, np.ndarray]:
    """Accuracy and macro-F1 in each draw from (texts, labels, answers) counts.

    Whole texts are drawn, since a text's aspects fail together. The draws depend on nothing but
    the number of texts, so two models' can be subtracted.
    """
    random, texts = np.random.default_rng(0), len(confusions)
    weights = (
        np.bincount(random.integers(texts, size=texts), minlength=texts) for _ in range(_RESAMPLES)
    )
    drawn = np.stack([np.tensordot(each, confusions, axes=1) for each in weights])
    right, labelled = drawn.diagonal(axis1=1, axis2=2), drawn.sum(axis=2)
    f1 = 2 * right / np.maximum(labelled + drawn.sum(axis=1), 1)
    return {
        "accuracy": right.sum(axis=1) / labelled.sum(axis=1),
        "macro_f1": f1.sum(axis=1) / (labelled > 0).sum(axis=1),
    }


def interval(values: np.ndarray) -> list[float]:
    """The middle 95%."""
    return np.percentile(values, [2.5, 97.5]).tolist()
