import numpy as np
import pytest

from axkit.data.generators.csbm_theory import accuracy_gap, best_accuracy, best_gamma


def simulated(degree, homophily, gamma, shift=0.0):
    """Each node's class as a sign, and its z along the line through the means, with a signal of 1."""
    random, half = np.random.default_rng(0), 50_000
    sides = np.repeat([0, 1], half)
    features = 2 * sides - 1 + shift + random.normal(size=2 * half)
    across = np.arange(degree) >= round(degree * homophily)
    neighbours = (sides[:, None] ^ across) * half + random.integers(half, size=(2 * half, degree))
    return 2 * sides - 1, features + gamma * features[neighbours].mean(axis=1)


def refitted_accuracy(signs, values):
    share = np.mean(np.sign(values - values.mean()) == signs)
    return max(share, 1 - share)


@pytest.mark.parametrize(
    ("homophily", "gamma", "expected"),
    [(0.8, 3, 0.95287), (0.8, 1, 0.92794), (0.2, 3, 0.68371), (0.2, -3, 0.95287), (0.6, 0, 0.84134)],
)
def test_accuracy_matches_simulation(homophily, gamma, expected):
    assert best_accuracy(5, homophily, gamma, 1) == pytest.approx(expected, abs=1e-5)
    assert refitted_accuracy(*simulated(5, homophily, gamma)) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("degree", "homophily"), [(5, 0.8), (5, 0.2), (10, 0.6)])
def test_the_best_gamma_wins_in_simulation(degree, homophily):
    best = best_gamma(degree, homophily)
    lower, at, higher = (refitted_accuracy(*simulated(degree, homophily, best * f)) for f in (0.5, 1, 2))
    assert at > max(lower, higher)


@pytest.mark.parametrize(
    ("source", "target", "gamma", "shift", "zero"),
    [
        ((5, 0.8), (5, 0.8), 3, 0.5, "representation"),  # attribute shift only biases the classifier
        ((10, 0.9), (5, 0.6), 3, 0, "classifier"),  # structure shift only harms the representation
        ((5, 0.8), (5, 0.2), 3, 0, None),  # unless the classes change sides
        ((5, 0.2), (10, 0.3), -6, 0.3, None),
        ((5, 0.2), (10, 0.1), 4, 0.1, None),
    ],
)
def test_the_gap_splits_as_in_simulation(source, target, gamma, shift, zero):
    gap = accuracy_gap(source, target, gamma, 1, shift)
    (signs, before), (_, after) = simulated(*source, gamma), simulated(*target, gamma, shift)
    frozen = np.mean(np.sign(after * np.mean(signs * before)) == signs)
    best = refitted_accuracy(signs, after)
    assert gap == pytest.approx((refitted_accuracy(signs, before) - best, best - frozen), abs=0.008)
    assert [name for name, part in gap._asdict().items() if abs(part) < 1e-12] == [zero] * bool(zero)
