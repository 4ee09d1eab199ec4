"""Closed forms for one layer ``z = x + gamma * (mean of the neighbours' x)`` on a CSBM (Bao et al., 2025).

They assume that every node has exactly the given degree and homophily, and no loop. `signal` is the length of
a class mean in units of the noise. They show why hop weights matter, but do not describe a GPR-GNN.
"""

from math import copysign, sqrt
from typing import NamedTuple

from scipy.special import ndtr


class Gap(NamedTuple):
    """The accuracy that a shift costs, in two parts that sum to it."""

    representation: float  # what no classifier on the frozen layer can win back
    classifier: float  # what refitting the classifier would


def best_gamma(degree: float, homophily: float) -> float:
    return degree * (2 * homophily - 1)


def best_accuracy(degree: float, homophily: float, gamma: float, signal: float) -> float:
    """The accuracy of the best linear classifier on the layer."""
    return float(ndtr(abs(_separation(degree, homophily, gamma, signal))))


def accuracy_gap(
    source: tuple[float, float], target: tuple[float, float], gamma: float, signal: float, shift: float = 0.0
) -> Gap:
    """What the source's best classifier loses on the target. Both are given as (degree, homophily).

    `shift` is how far both class means move along the line through them, in units of the noise.
    """
    facing = copysign(1, _separation(*source, gamma, signal))  # the frozen classifier keeps this sign
    separation = facing * _separation(*target, gamma, signal)
    offset = (1 + gamma) * shift / sqrt(1 + gamma**2 / target[0])
    frozen = float(ndtr(separation + offset) + ndtr(separation - offset)) / 2
    refitted = best_accuracy(*target, gamma, signal)
    return Gap(best_accuracy(*source, gamma, signal) - refitted, refitted - frozen)


def _separation(degree: float, homophily: float, gamma: float, signal: float) -> float:
    """The signed distance of a class mean from the boundary, in standard deviations of z."""
    return (1 + gamma * (2 * homophily - 1)) * signal / sqrt(1 + gamma**2 / degree)
