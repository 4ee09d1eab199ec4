"""Freezing a trained PyG module to a model that axkit can reason about."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse, special

from axkit.arrays import Floats
from axkit.data.contract import Contract
from axkit.data.converters.from_pyg import as_array, weight_name
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.models.linear import LinearModel
from axkit.models.performance import judged
from axkit.models.relu import ReluModel
from axkit.models.sgc import SGC
from axkit.problems.domains import Present
from axkit.problems.rounding import logit_errors
from axkit.pyg.arguments import edge_numbers
from axkit.pyg.calling import Caller, as_data
from axkit.pyg.operations import mapped
from axkit.pyg.tracing import DIFFERS, PRECISIONS, Trace, refusal, trace
from axsolve.network.layer import Layer
from axsolve.network.network import Network
from axsolve.network.operations import Activation, Filter
from axsolve.network.shapes import folded

_HEADS: dict[str | None, Callable[[Floats], Floats]] = {
    None: np.asarray,
    "softmax": partial(special.softmax, axis=1),
    "log_softmax": partial(special.log_softmax, axis=1),
    "sigmoid": special.expit,
}
_ROUNDINGS = 100  # allowed to the module, besides one for each neighbour of the busiest node


def from_pyg(module: torch.nn.Module, data: Any, **arguments: Any) -> LinearModel | ReluModel:
    """Freeze a trained node classifier. The module and the data are left as they are.

    The module may chain GCNConv, SGConv, SSGConv, APPNP and linear layers with at most one ReLU, and may end
    in a softmax, a log-softmax or, for a single logit, a sigmoid. The frozen logits are the scores before
    that ending; a single logit z becomes the two classes (0, z). Anything else is refused by name.

    The structure is read from the steps that `forward` takes in evaluation mode, with caches cleared. The
    result is then compared with the module on the data's features and on perturbed ones. It keeps the
    module's precision, so that its default margin covers the module's rounding.

    Parameters
    ----------
    module : takes ``(x, edge_index, ...)`` or ``(data)``
    data : a PyG Data; or an axkit.Graph, whose feature and class names the model then takes
    arguments : further arguments of `forward`, such as ``edge_weight=data.edge_attr``

    See Also
    --------
    distill : for every other node classifier
    """
    model, graph, weights = freeze(module, data, arguments)
    is_graph = isinstance(data, Graph)
    offered = data.is_weighted if is_graph else "edge_weight" in edge_numbers(data) and not arguments
    if offered and model.hops and not weights:
        raise InputError(
            "the module's layers are not given data.edge_weight; pass that on, or delete it from the data"
        )
    # A contract tells weights from none, but not one set of weights from another.
    if not is_graph and model.contract.weighted and (other := _rival_weights(data, graph)):
        raise InputError(
            f"the module takes {f'its edge weights from data.{weights}' if weights else 'no edge weights'}, "
            f"but axkit.Graph.from_pyg would take data.{other}; delete that from the data"
        )
    return judged(model, graph) if len(graph.class_names) > 1 else model


def _rival_weights(data: Any, graph: Graph) -> str | None:
    """The attribute, if any, by which ``Graph.from_pyg(data)`` would have other weights than this graph."""
    try:
        name = weight_name(data)
    except InputError:  # it will ask which to take
        return None
    usual = Graph.from_pyg(data, weight=name)
    return name if usual.is_weighted and (usual.adjacency != graph.adjacency).nnz else None


def freeze(
    module: torch.nn.Module, data: Any, arguments: Mapping[str, Any], *, complete: bool = False
) -> tuple[LinearModel | ReluModel, Graph, str | None]:
    """The checked model, the graph it was checked on, and the attribute that gave that its weights."""
    with torch.inference_mode(False):  # tracing needs tensors that count their changes
        pyg_data = as_data(data)
        own = Caller(module, pyg_data, arguments, complete)
        roundoff = 0.0 if own.dtype == torch.float64 else torch.finfo(own.dtype).eps / 2
        module = own.module if own.dtype in PRECISIONS else own.module.float()  # which changes no weight
        fresh = partial(Caller, module, pyg_data, arguments, complete)  # a module may keep state
        fresh().scores(as_floats=True)  # first, so that only a node classifier is advised to distil
        traced = trace(fresh())
        weights = traced.weights
        graph = Graph.from_pyg(pyg_data, weight=weights)
        options: dict[str, Any] = {"contract": Contract.of(graph)}
        if isinstance(data, Graph):
            graph = data.replace(adjacency=graph.adjacency) if data.is_weighted and not weights else data
            options = options_for(graph)
            if len(graph.class_names) != max(traced.network.output.width, 2):
                del options["class_names"]
        model = _model(traced, **options)
        if not model.hops:
            model = model.replace(contract=Contract(features=model.contract.features))
        seen = _check(model, traced, fresh(), graph)
    return model.replace(roundoff=roundoff and max(roundoff, seen)), graph, weights


def _model(traced: Trace, **options: Any) -> LinearModel | ReluModel:
    """The model of a network that has one of the two shapes that the solvers take."""
    logits = traced.network.output
    shape = folded(Network(mapped(logits, np.array([[0.0, 1.0]])) if logits.width == 1 else logits))
    if shape is None:
        raise _misfit(traced)
    layers, options["propagation"] = shape
    if len(layers) > 1:
        return ReluModel.from_layers(layers, **options)
    (layer,) = layers
    is_sgc = np.array_equal(layer.hop_weights, np.eye(layer.hops + 1)[-1]) and not layer.hop_biases[1:].any()
    return (SGC if is_sgc else LinearModel).from_layers(layers, **options)


def _misfit(traced: Trace) -> InputError:
    """The refusal that names the first step after which no shape fits."""
    operations = traced.network.operations
    step = next(each for each in operations[1:] if folded(Network(each)) is None)
    match step:
        case Activation(curve="relu"):
            why = "it is a second ReLU, and proofs cover one"
        case Filter():
            first = next(each for each in operations if isinstance(each, Filter) and each.hops)
            why = f"{DIFFERS} {traced.places[first]}"
        case _:
            why = "it is not among the linear steps and the one ReLU that freeze"
    return refusal(traced.places[step], why)


def _trials(features: sparse.csr_array) -> Iterator[tuple[str, sparse.csr_array]]:
    """The features, and others as sparse: with entries removed, and with new ones of either sign."""
    random = np.random.default_rng(0)
    yield "the data's", features
    fewer = features.copy()
    fewer.data = fewer.data * random.integers(2, size=fewer.nnz)
    yield "perturbed", fewer
    count = max(features.nnz, features.shape[0])
    places = tuple(random.integers(size, size=count) for size in features.shape)
    values = random.normal(scale=3 * np.abs(features.data).max(initial=1), size=count)
    yield "perturbed", sparse.csr_array((values, places), shape=features.shape)


def _check(model: LinearModel | ReluModel, traced: Trace, caller: Caller, graph: Graph) -> float:
    """Refuse a model that differs from its module by more than the module's own rounding.

    Returns twice the roundoff that the differences imply. That exceeds the precision's own where the module
    has steps that cancel, which freezing folds away.
    """
    model, roundoff = model.replace(contract=None), 0.0
    operator = abs(propagation_matrix(graph, model.propagation))
    slack = torch.finfo(caller.dtype).eps * (_ROUNDINGS + np.diff(operator.indptr).max(initial=0))
    for which, features in _trials(graph.features):
        changed = graph.replace(features=features)
        logits = model.logits(changed)[:, -traced.network.output.width :]
        output = as_array(caller(caller.inputs(features))).reshape(logits.shape)
        sizes = abs(features)  # becomes each logit's sum of absolute terms
        for layer in model.layers:
            sizes = Layer(*map(np.abs, vars(layer).values())).forward(operator, sizes)
        gaps = np.abs(_HEADS[traced.head](logits) - output).max(axis=1)
        if len(wrong := np.flatnonzero(~(gaps <= slack * (1 + sizes.max(axis=1))))):
            raise refusal(
                caller.title,
                f"on {which} features its output at node {graph.ids[wrong[0]]} is {gaps[wrong[0]]:.2g} away "
                "from what its steps imply; it may keep state or draw random numbers",
            )
        roundoff = max(roundoff, 2 * np.max(gaps / logit_errors(model, changed, Present())))
    return roundoff
