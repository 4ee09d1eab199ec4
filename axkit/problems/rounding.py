"""How far a module that computes in low precision may stray from its frozen model."""

from decimal import ROUND_CEILING, Context

import numpy as np
from scipy import sparse

from axkit.arrays import Floats
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axsolve.network.layer import Layer
from axsolve.network.shapes import layers_of

_STEP = 6  # roundings beside a sum's own: of the inputs, two roots, the products and the bias


def layers_on(model: Model, bound: Graph) -> tuple[tuple[Layer, ...], sparse.csr_array]:
    """The layers of a linear or one-ReLU network, and their propagation matrix on a graph."""
    if not (found := model.network and layers_of(model.network)):
        raise InputError("only a linear or ReLU model can have a roundoff")
    return found[0], propagation_matrix(bound, found[1])


def logit_errors(model: Model, graph: Graph, domain: Domain) -> Floats:
    """Per node, how many times the `roundoff` a module's logits may be off within a domain.

    A sum over n neighbours counts as n roundings, as its terms may be equal and all round one way. A sum over
    n weighted columns counts as sqrt(n), as in Higham and Mary (SIAM J. Sci. Comput., 2019).
    """
    layers, operator = layers_on(model, bound := model.bind(graph))
    terms = domain.largest_terms(bound, model.columns(graph), layers[0].weights)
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


def default_margin(model: Model, graph: Graph, domain: Domain) -> float:
    """0, or a lead that survives a module's rounding of both logits. One digit: the same everywhere."""
    if not model.roundoff:
        return 0.0
    errors = model.roundoff * logit_errors(model, graph, domain)
    return float(Context(prec=1, rounding=ROUND_CEILING).create_decimal(2 * errors.max(initial=0)))
