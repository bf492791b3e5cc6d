"""Temperature scaling, so that a probability of 0.9 is right nine times in ten."""

import numpy as np
import torch

USUAL_TEMPERATURE = 2.0
"""Fine-tuning overstates: on large dev splits, our models' temperatures were 1.7 to 2.5."""
_SPREAD = 0.35
"""The prior's standard deviation, in log temperature: 95% of it lies between 1 and 4."""
_LARGE_SOURCE = 200
"""In aspects. Well below it a source counts by its size, and well above it all count alike."""
_LOG_TEMPERATURES = np.linspace(np.log(1 / 4), np.log(16), 401)


def fit_temperature(
    logits: np.ndarray, labels: np.ndarray, sources: np.ndarray, usual: float = USUAL_TEMPERATURE
) -> float:
    """The posterior mean of the log temperature, under a normal prior around the usual one.

    The least loss alone will not do: a few dev aspects that are all right would take it to 0.
    """
    weights, targets = torch.from_numpy(_weights(sources)), torch.from_numpy(labels)
    scores = torch.from_numpy(logits).double()
    losses = [
        torch.nn.functional.cross_entropy(scores / temperature, targets, reduction="none") @ weights
        for temperature in np.exp(_LOG_TEMPERATURES)
    ]
    surprise = np.array(losses) + ((_LOG_TEMPERATURES - np.log(usual)) / _SPREAD) ** 2 / 2
    return float(np.exp(np.average(_LOG_TEMPERATURES, weights=np.exp(surprise.min() - surprise))))


def _weights(sources: np.ndarray) -> np.ndarray:
    """Each aspect's. They add up to the effective sample size, and are 1 for a single source."""
    _, members, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    weights = 1 / (_LARGE_SOURCE + sizes[members])
    return weights * weights.sum() / (weights @ weights)
