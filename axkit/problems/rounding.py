"""How far a module that computes in low precision may stray from its frozen model."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, Context

import numpy as np
from scipy import sparse

from axkit.arrays import Floats
from axsolve.network.layer import Layer

_STEP = 6  # roundings beside a sum's own: of the inputs, two roots, the products and the bias


def logit_errors(layers: Iterable[Layer], operator: sparse.csr_array, terms: Floats) -> Floats:
    """Per node, the error of a logit in units of roundoff, given the first layer's ``|X| @ |weights|``.

    A sum over n neighbours counts as n roundings, as its terms may be equal and all round one way. A sum over
    n weighted columns counts as sqrt(n), as in Higham and Mary (SIAM J. Sci. Comput., 2019).
    """
    operator, roundings = abs(operator), np.diff(operator.indptr)[:, None] + _STEP
    sizes, errors = terms, np.zeros_like(terms)
    for number, layer in enumerate(layers):
        if number:
            sizes, errors = sizes @ np.abs(layer.weights), errors @ np.abs(layer.weights)
        mapped, inherited = sizes, errors + (np.sqrt(len(layer.weights)) + _STEP) * sizes
        sizes = errors = np.zeros_like(mapped)
        for weight, bias in zip(np.abs(layer.hop_weights[::-1]), np.abs(layer.hop_biases[::-1]), strict=True):
            sizes = operator @ sizes
            errors = operator @ errors + roundings * sizes + weight * inherited + _STEP * bias
            sizes = sizes + weight * mapped + bias
    return errors.max(axis=1) + _STEP  # a softmax or sigmoid rounds numbers near 1


def covering_margin(errors: Floats) -> float:
    """A lead that survives these errors on both of its logits. One digit, so it is the same everywhere."""
    return float(Context(prec=1, rounding=ROUND_CEILING).create_decimal(2 * errors.max(initial=0)))
