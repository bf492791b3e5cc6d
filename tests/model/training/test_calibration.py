"""On simulated dev splits, whose labels are drawn at a known temperature."""

import numpy as np
import pytest

from cmvfuse.model.training.calibration import USUAL_TEMPERATURE, fit_temperature


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


def simulate(count, temperature, seed=0, source="a"):
    """A model that is right about 85% of the time."""
    random = np.random.default_rng(seed)
    honest = random.normal(scale=4, size=(count, 3))
    labels = random.multinomial(1, softmax(honest)).argmax(axis=-1)
    return honest * temperature, labels, np.full(count, source)


def pooled(*splits):
    return fit_temperature(*map(np.concatenate, zip(*splits, strict=True)))


@pytest.mark.parametrize("right", [0.5, 1, 2, 6])
def test_a_large_dev_split_gives_the_right_temperature(right):
    assert fit_temperature(*simulate(5000, right)) == pytest.approx(right, rel=0.06)


@pytest.mark.parametrize("count", [1, 6, 10, 30])
@pytest.mark.parametrize("right", [1.5, 3])
def test_no_small_dev_split_makes_a_model_sure_of_itself(count, right):
    logits, labels, _ = simulate(5000, right, seed=99)
    accuracy = np.mean(logits.argmax(axis=-1) == labels)
    for seed in range(20):
        temperature = fit_temperature(*simulate(count, right, seed))
        claimed = softmax(logits / temperature).max(axis=-1).mean()
        assert accuracy - 0.15 < claimed < accuracy + 0.1


def test_a_tiny_source_does_not_sway_a_large_one():
    logits, _, sources = simulate(4, 2, source="tiny")
    all_wrong = logits, logits.argmin(axis=-1), sources
    large = simulate(3000, 2, seed=1)
    assert pooled(large, all_wrong) < 1.4 * pooled(large)


def test_large_sources_count_about_alike():
    first, second = simulate(2000, 1, seed=1), simulate(2000, 3, seed=2, source="b")
    assert pooled(first, *[second] * 5) == pytest.approx(pooled(first, second), rel=0.03)


def test_dev_aspects_that_say_nothing_leave_the_usual_temperature():
    nothing = np.zeros((5, 3)), np.zeros(5, np.int64), np.zeros(5)
    assert fit_temperature(*nothing) == pytest.approx(USUAL_TEMPERATURE)
