import numpy as np
import pytest
import torch

from cmvfuse.model.evaluation.scores import (
    calibration_error,
    polarity_scores,
    right_in_every_variant,
)
from cmvfuse.model.prediction.inference import probabilities
from cmvfuse.model.training.calibration import fit_temperature


def test_the_temperature_that_drew_the_labels_is_found_and_calibrates():
    torch.manual_seed(0)
    logits = 6 * torch.randn(5000, 3)
    labels = torch.multinomial((logits / 2.5).softmax(dim=-1), 1)[:, 0].numpy()
    temperature = fit_temperature(logits.numpy(), labels, np.zeros(5000))
    assert temperature == pytest.approx(2.5, rel=0.06)
    errors = [calibration_error(labels, probabilities(logits.numpy(), t)) for t in (temperature, 1)]
    assert errors[0] < 0.02 < 0.1 < errors[1]


def test_scores_worked_out_by_hand():
    chances = np.array([[0.95, 0.05, 0], [0.95, 0, 0.05], [0.2, 0.65, 0.15], [0, 0.35, 0.65]])
    scores = polarity_scores(np.array([0, 2, 2, 2]), chances, ("negative", "neutral", "positive"))
    assert scores["accuracy"] == 0.5
    assert list(scores["classes"]) == ["negative", "positive"]
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert scores["calibration_error"] == pytest.approx((0.95 - 0.5) / 2 + (0.65 - 0.5) / 2)
    right = right_in_every_variant(list("babca"), np.array([1, 0, 1, 1, 1]))
    assert right.tolist() == [False, True, True]
