import numpy as np
import pytest

from axkit import InputError
from axkit.neural.scar.confidence import confidence_figures, fit_temperature, reliability


def test_figures_worked_by_hand():
    probabilities, labels = np.array([[0.6, 0.4], [0.42, 0.58], [0.61, 0.39], [0, 1]]), np.array([0, 0, 0, 1])
    figures = confidence_figures(probabilities, labels)
    assert np.flatnonzero(figures["bins"]["counts"]).tolist() == [11, 12, 19]  # bins are closed above
    assert figures["ece"] == pytest.approx((2 * 0.09 + 0.39) / 4) and figures["accuracy"] == 0.75
    assert figures["nll"] == pytest.approx(-np.log(0.6 * 0.42 * 0.61) / 4)
    assert figures["brier"] == pytest.approx(2 * (0.4**2 + 0.58**2 + 0.39**2) / 4)
    with pytest.raises(InputError, match="a label for each"):
        reliability(probabilities, labels - 1)


def test_temperature_scaling_finds_the_true_temperature():
    random = np.random.default_rng(0)
    logits = random.normal(size=(5000, 3))
    labels = np.argmax(logits / 0.5 + random.gumbel(size=logits.shape), axis=1)
    assert fit_temperature(logits, labels) == pytest.approx(0.5, abs=0.03)
