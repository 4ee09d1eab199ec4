"""How well confidence matches accuracy: ECE, NLL and the Brier score, and temperature scaling."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax

from axkit.arrays import Floats, Ints
from axkit.errors import InputError

BINS = 20


class Reliability(NamedTuple):
    """Predictions in equal bins of confidence; bin m is (m / BINS, (m + 1) / BINS]. Empty bins hold zeros."""

    counts: list[int]
    confidence: list[float]  # the mean in each bin
    accuracy: list[float]

    @property
    def ece(self) -> float:
        """The expected calibration error: the mean gap between confidence and accuracy."""
        return float(np.average(np.abs(np.subtract(self.accuracy, self.confidence)), weights=self.counts))


def reliability(probabilities: Floats, labels: Ints) -> Reliability:
    """Bin labelled predictions by their top probability."""
    if not len(labels) or len(labels) != len(probabilities) or np.min(labels) < 0:
        raise InputError(f"expected a label for each of {len(probabilities):,} predictions, and at least one")
    confidence = probabilities.max(axis=1)
    bins = np.searchsorted(np.arange(1, BINS) / BINS, confidence)
    counts = np.bincount(bins, minlength=BINS)
    means = (
        np.bincount(bins, values, BINS) / np.maximum(counts, 1)
        for values in (confidence, probabilities.argmax(axis=1) == labels)
    )
    return Reliability(counts.tolist(), *(mean.tolist() for mean in means))


def confidence_figures(probabilities: Floats, labels: Ints) -> dict[str, Any]:
    """Accuracy, ECE, NLL, Brier score (summed over classes) and the fields of `Reliability`, as JSON."""
    bins = reliability(probabilities, labels)
    own = probabilities[np.arange(len(labels)), labels]
    return {
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == labels)),
        "ece": bins.ece,
        "nll": float(-np.log(np.maximum(own, np.finfo(float).tiny)).mean()),
        "brier": float(np.mean(np.sum(probabilities**2, axis=1) - 2 * own + 1)),
        "bins": bins._asdict(),
    }


def negative_log_likelihood(logits: Floats, labels: Ints) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())


def fit_temperature(logits: Floats, labels: Ints) -> float:
    """The T, from 0.01 to 100, for which ``softmax(logits / T)`` makes the labels most likely."""
    from scipy.optimize import minimize_scalar

    best = minimize_scalar(lambda power: negative_log_likelihood(logits / 10**power, labels), bounds=(-2, 2))
    return float(10**best.x)
