"""How far a module that computes in low precision may stray from its frozen model."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.domains import Domain, Edges
from axsolve.general.program import expanded
from axsolve.network.aggregation import Gathering, Messages, Pool
from axsolve.network.inputs import LimitError
from axsolve.network.layer import Layer
from axsolve.network.network import Network
from axsolve.network.operations import Add, Affine, Operation
from axsolve.network.shapes import layers_of

_STEP = 6  # roundings beside a sum's own: of the inputs, two roots, the products and the bias
_PROBE = 2.0**-24  # the roundoff that is simulated
_DRAWS = 2  # of simulated errors, at each input


def layers_on(model: Model, bound: Graph) -> tuple[tuple[Layer, ...], sparse.csr_array]:
    """The layers of a linear or one-ReLU network, and their propagation matrix on a graph."""
    if not (found := model.network and layers_of(model.network)):
        raise InputError("expected a linear model, or one with a single ReLU")
    return found[0], propagation_matrix(bound, found[1])


def logit_errors(model: Model, graph: Any, domain: Domain | None = None) -> Floats:
    """Per target, how many times the `roundoff` a module's logits may be off: in a domain, or at the data.

    A sum over n neighbours counts as n roundings, as its terms may be equal and all round one way. A sum over
    n weighted columns counts as sqrt(n), as in Higham and Mary (SIAM J. Sci. Comput., 2019).
    """
    bound, columns = model.bind(graph), model.columns(graph)
    if model.noun == "graph" and (network := model.network_on(bound)):
        features, edge_features = model.inputs(bound)
        of_edges = network.edge_inputs(bound.adjacency, edge_features)
        return _estimated(network, Graph(bound.adjacency, features), None, domain, (bound.graph_of, of_edges))
    if model.network is None:
        raise InputError("only a model at input scope can have a roundoff")
    if domain is None or isinstance(domain, Edges) or not layers_of(model.network):
        return _estimated(model.network, bound, columns, domain)
    layers, operator = layers_on(model, bound)
    terms = domain.largest_terms(bound, columns, layers[0].weights)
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


def _estimated(
    network: Network, graph: Graph, columns: Ints | None, domain: Domain | None, pooled: Any = (None, None)
) -> Floats:
    """`logit_errors` by simulation, at the data and at far points of the domain.

    A worst-case bound would grow with the product of all the layers' norms, and soon exceed any lead.
    For a collection, `pooled` has each node's graph and each entry's features.
    """
    try:
        network = expanded(network)
    except LimitError as error:
        raise InputError(f"the network is past a limit: {error}") from None
    random, edges = np.random.default_rng(0), graph.adjacency
    features = network.input.forward(edges, graph.features)
    firsts = [
        each for each in network.operations if isinstance(each, Affine) and network.input in each.sources
    ]
    own = {each: (each.forward(edges, features), _local(each, edges, [features], None)) for each in firsts}
    points: list[Any] = [(edges, own, slice(None))]
    if isinstance(domain, Edges):
        half = abs(edges)  # so that no degree turns negative
        half.data = half.data * random.integers(2, size=half.nnz)
        left = half.data != 0
        half.eliminate_zeros()
        points += [(half, own, left), (sparse.csr_array(edges.shape), own, slice(0))]
    elif domain is not None:
        far = {}
        for each in firsts:
            terms = domain.largest_terms(graph, columns, each.weights)
            if network.input.normalized:
                terms = np.minimum(terms, np.abs(each.weights).max(axis=0))
            errors = (np.sqrt(len(each.weights)) + _STEP) * (terms + np.abs(each.bias))
            far[each] = terms * random.choice([-0.5, 0.5], each.width) + each.bias, errors  # one sign's share
        points.append((edges, far, slice(None)))
    graph_of, of_edges = pooled
    runs = []
    for links, values, entries in points:
        extras: Any = {} if graph_of is None else {Pool: [graph_of], Messages: [of_edges[entries]]}
        runs.append(_simulated(network, links, values, random, extras))
    errors = np.max(runs, axis=0)
    return np.maximum(errors, errors.mean()) + _STEP  # one node's errors may cancel by chance


def _simulated(
    network: Network,
    edges: sparse.csr_array,
    firsts: Mapping[Any, tuple[Floats, Floats]],
    random: Any,
    extras: Mapping[type, list[Any]],
) -> Floats:
    """How far each node's logits move when every operation errs by its `_local` bound.

    A column errs with one random sign at all nodes, as nodes that are alike round alike. `firsts` has the
    value and the bound of each operation that reads the features.
    """
    last_use = {source: operation for operation in network.operations for source in operation.sources}
    runs: dict[Operation, list[Floats]] = {}  # the clean value, then the disturbed ones
    for operation in network.operations[1:]:
        if operation in firsts:
            value, local = firsts[operation]
            outputs = [value] * (1 + _DRAWS)
        else:
            sources = zip(*(runs[source] for source in operation.sources), strict=True)
            inputs = [[*each, *extras.get(type(operation), ())] for each in sources]
            outputs = [operation.forward(edges, *each) for each in inputs]
            local = _local(operation, edges, inputs[0], outputs[0])
        runs = {each: values for each, values in runs.items() if last_use[each] is not operation}
        signs = random.choice([-_PROBE, _PROBE], (_DRAWS, operation.width))
        runs[operation] = [outputs[0], *(outputs[1:] + signs[:, None] * local)]
    clean, *disturbed = runs[network.output]
    return np.maximum(np.abs(disturbed - clean).max(axis=0) / _PROBE, local).max(axis=1)


def _local(operation: Operation, edges: sparse.csr_array, inputs: Any, output: Any) -> Floats:
    """The roundings of one operation, times the sum of its absolute terms."""
    sizes = list(map(abs, inputs))
    match operation:
        case Affine(weights=weights, bias=bias):
            return (np.sqrt(len(weights)) + _STEP) * (sizes[0] @ np.abs(weights) + np.abs(bias))
        case Add(factors=factors, bias=bias):
            positive = replace(operation, factors=np.abs(factors), bias=np.abs(bias))
            return (len(factors) + 1) * positive.forward(edges, *sizes)
        case Pool():
            return (np.bincount(inputs[1])[:, None] + _STEP) * operation.forward(edges, sizes[0], inputs[1])
        case Gathering(propagation=propagation):
            counts = (edges != 0).sum(axis=int(propagation.reverse))
            if isinstance(operation, Messages):
                operation = replace(
                    operation, edge_weights=abs(operation.edge_weights), edge_bias=abs(operation.edge_bias)
                )
                inputs, counts = sizes, counts + np.sqrt(len(operation.edge_weights))
            return (counts[:, None] + _STEP) * operation.forward(abs(edges), sizes[0], *inputs[1:])
    return _STEP * np.abs(output)


def sample_of(sizes: Ints, count: int = 64) -> Ints:
    """So many of the largest graphs, and as many that are spread over all sizes. None is empty."""
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return np.union1d(order[:count], order[:: len(order) // count + 1])


def default_margin(model: Model, graph: Any, domain: Domain) -> float:
    """0, or a lead that survives a module's rounding of both logits. One digit: the same everywhere."""
    if not model.roundoff:
        return 0.0
    if model.noun == "graph":  # errors grow with the size, so the largest graphs stand for all
        chosen = sample_of(graph.sizes)
        if not len(chosen):
            return 0.0
        graph, model = graph.subset(chosen), model.replace(contract=None)
    errors = model.roundoff * logit_errors(model, graph, domain)
    return float(Context(prec=1, rounding=ROUND_CEILING).create_decimal(2 * errors.max(initial=0)))
