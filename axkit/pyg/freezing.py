"""Freezing a trained PyG module to a model that axkit can reason about."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch_geometric.data import Data

from axkit.data.contract import ROW_NORMALISED, Contract, feature_kind
from axkit.data.converters.from_pyg import as_array, weight_name
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model, domain_options, options_for
from axkit.models.linear import LinearModel
from axkit.models.network_model import NetworkModel
from axkit.models.performance import judged
from axkit.models.relu import ReluModel
from axkit.models.sgc import SGC
from axkit.problems.domains import Present
from axkit.problems.rounding import logit_errors
from axkit.pyg.arguments import edge_list, edge_numbers, with_edges
from axkit.pyg.calling import Caller, as_data
from axkit.pyg.graph_calling import is_collection
from axkit.pyg.graph_freezing import freeze_graphs
from axkit.pyg.messages import listed_once
from axkit.pyg.operations import mapped
from axkit.pyg.tracing import HEADS, PRECISIONS, SLACK, Trace, refusal, trace
from axsolve.network.network import Network
from axsolve.network.rewriting import weights_first
from axsolve.network.shapes import folded

_GROWN = "with nodes added"


def from_pyg(
    module: torch.nn.Module, data: Any, *, normalize_features: bool = False, **arguments: Any
) -> Model:
    """Freeze a trained classifier of nodes or of whole graphs. The module and the data are left as they are.

    The module may join PyG's usual graph layers, linear layers, normalisations and activations, at any depth
    and with skip connections. It may end in a softmax, a log-softmax or, for a single logit, a sigmoid. The
    frozen logits are the scores before that ending; a single logit z becomes the two classes (0, z).
    A classifier of graphs may also embed integer features, read edge features in GINEConv, and pool by sums,
    means and maxima. Anything else is refused by name.

    The structure is read from the steps that `forward` takes in evaluation mode, with caches cleared. The
    result is then compared with the module on the data, on perturbed features and with edges deleted. It
    keeps the module's precision, so that its default margin covers the module's rounding. That estimate
    counts a sum over n neighbours as n roundings and one over n features as the root of n, and simulates such
    errors for deep networks and deletions.

    Directed edges, `flow`, isolated nodes and negative weights mean what they do in PyG, except that a
    negative weighted degree, where PyG gives NaN, is refused. Further:

    - Duplicate edges add up. With weights, a mean or a layer that ignores weights is refused until you
      ``coalesce`` them and drop those of weight 0.
    - Of several self loops at a node the last counts. A layer that adds no loops sums them, and is refused
      until you ``coalesce`` them.
    - A sparse ``adj_t`` is read transposed, and loops are added to those it has. The model takes only the
      form of edges that it was frozen on.
    - With ``improved=True`` PyG doubles the loops only when given weights. The model keeps what the module
      did on `data`.
    - ``cached=True`` is ignored. Replay counterexamples on a module without it, as a cached SGConv ignores x.
    - Edge weights must be an attribute of the data, which the model remembers. Where it is ambiguous which,
      pass one as ``edge_weight``, or None.

    Parameters
    ----------
    module : takes ``(x, edge_index, ...)`` or ``(data)``
    data : a PyG Data; for whole graphs a data set or a list of Data; or an axkit.Graph or GraphCollection,
        whose feature and class names the model then takes
    normalize_features : the data are raw, and the module expects PyG's NormalizeFeatures. That becomes
        part of the model, so that proofs concern the raw features, whose least value must be 0.
    arguments : further arguments of `forward`, such as ``edge_weight=data.edge_attr``

    See Also
    --------
    distill : for every other node classifier
    """
    if is_collection(data):
        if normalize_features:
            raise InputError(
                "normalize_features is for node classifiers; pass the data set with its transform"
            )
        frozen, collection = freeze_graphs(module, data, arguments), as_graph(data, "graph")
        return judged(frozen, collection) if len(collection.class_names) > 1 else frozen
    model, graph, weights = freeze(module, data, arguments, normalized=bool(normalize_features))
    is_graph = isinstance(data, Graph)
    offered = data.is_weighted if is_graph else "edge_weight" in edge_numbers(data) and not arguments
    if offered and model.hops and not weights:
        raise InputError(
            "the module's layers are not given data.edge_weight; pass that on, or delete it from the data"
        )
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
    module: torch.nn.Module,
    data: Any,
    arguments: Mapping[str, Any],
    *,
    complete: bool = False,
    normalized: bool = False,
) -> tuple[Model, Graph, str | None]:
    """The checked model, the graph it was checked on, and the attribute that gave that its weights."""
    with torch.inference_mode(False):  # tracing needs tensors that count their changes
        pyg_data = as_data(data)
        own = Caller(module, pyg_data, arguments, complete)
        roundoff = 0.0 if own.dtype == torch.float64 else torch.finfo(own.dtype).eps / 2
        module = own.module if own.dtype in PRECISIONS else own.module.float()  # which changes no weight
        fresh = partial(Caller, module, pyg_data, arguments, complete)  # a module may keep state
        fresh().scores(as_floats=True)  # first, so that only a node classifier is advised to distil
        traced = trace(fresh, normalized)
        weights = traced.weights
        graph = Graph.from_pyg(pyg_data, weight=weights)
        form = graph.edges_from
        if normalized:
            _check_raw(graph.features)
        options: dict[str, Any] = {"contract": Contract.of(graph), **domain_options(graph)}
        if isinstance(data, Graph):
            graph = data.replace(adjacency=graph.adjacency) if data.is_weighted and not weights else data
            options = options_for(graph)
            if len(graph.class_names) != max(traced.network.output.width, 2):
                del options["class_names"]
        named = None if isinstance(data, Graph) or data.edge_index is None else weights or ""
        once = listed_once(traced.network, weights)
        options["contract"] = replace(options["contract"], once=once, edges_from=form, weights_from=named)
        model = _model(traced, **options)
        if not model.hops:
            model = model.replace(contract=Contract(features=model.contract.features))
        seen = _check(model, traced, fresh())
    return model.replace(roundoff=roundoff and max(roundoff, seen)), graph, weights


def _check_raw(features: sparse.csr_array) -> None:
    if feature_kind(features) == ROW_NORMALISED:
        raise InputError(
            "normalize_features=True needs raw features, but these rows already sum to 1; "
            "load the data set without the transform"
        )
    if least := features.min():
        raise InputError(
            f"NormalizeFeatures would subtract the least of all features, {least:g}, which may change; "
            "normalize_features=True needs that to be 0"
        )


def _model(traced: Trace, **options: Any) -> Model:
    """A model in one of the two shapes that have fast solvers, if the network folds to one."""
    logits = traced.network.output
    network = Network(mapped(logits, np.array([[0.0, 1.0]])) if logits.width == 1 else logits)
    is_chain = all(len(each.sources) < 2 for each in network.operations)
    if not (shape := is_chain and folded(network)):
        return NetworkModel(weights_first(network), **options)
    layers, options["propagation"] = shape
    if len(layers) > 1:
        return ReluModel.from_layers(layers, **options)
    (layer,) = layers
    is_sgc = np.array_equal(layer.hop_weights, np.eye(layer.hops + 1)[-1]) and not layer.hop_biases[1:].any()
    return (SGC if is_sgc else LinearModel).from_layers(layers, **options)


def _trials(
    data: Data, arguments: Mapping[str, Any], traced: Trace
) -> Iterator[tuple[str, Data, Any, Graph]]:
    """The data; features as sparse, with entries removed or of either sign; fewer edges; more nodes."""
    random, graph = np.random.default_rng(0), Graph.from_pyg(data, weight=traced.weights)
    yield "on the data's features", data, arguments, graph
    features, fewer = graph.features, graph.features.copy()
    fewer.data = fewer.data * random.integers(2, size=fewer.nnz)
    count = max(features.nnz, features.shape[0])
    places = tuple(random.integers(size, size=count) for size in features.shape)
    values = random.normal(scale=3 * np.abs(features.data).max(initial=1), size=count)
    values = np.abs(values) if traced.network.input.normalized else values
    for other in (fewer, sparse.csr_array((values, places), shape=features.shape)):
        yield "on perturbed features", data, arguments, graph.replace(features=other)
    ends, weights = edge_list(data, traced.weights)
    lots = random.random(graph.n_nodes)[ends].sum(axis=0) % 1  # the same for both directions
    for share in (0.5, 0.0):  # negative weights go, so that no degree turns negative
        rest, given = with_edges(data, arguments, (weights >= 0) & (lots < share))
        yield "with edges deleted", rest, given, Graph.from_pyg(rest, weight=traced.weights)
    if data.edge_index is not None:
        grown, x = copy.copy(data), data.x.to_dense()
        grown.x = torch.cat([x, x[: len(x) // 4 + 1]])
        if "num_nodes" in data:
            grown.num_nodes = len(grown.x)
        bare = Data(x=grown.x, edge_index=data.edge_index, edge_weight=torch.tensor(weights))
        yield _GROWN, grown, arguments, Graph.from_pyg(bare)


def _check(model: Model, traced: Trace, caller: Caller) -> float:
    """Refuse a model that differs from its module by more than the module's own rounding.

    Returns twice the roundoff that the differences imply. That exceeds the precision's own where the module
    has steps that cancel, which freezing folds away.
    """
    model, roundoff = model.replace(contract=None, feature_names=None, encoding=None), 0.0
    for which, data, arguments, graph in _trials(caller.data, caller.arguments, traced):
        caller.data, caller.arguments = data, arguments  # one copy takes all calls, so that a cache shows
        logits = model.logits(graph)[:, -traced.network.output.width :]
        features = traced.network.input.forward(graph.adjacency, graph.features)
        try:
            output = as_array(caller(caller.inputs(features))).reshape(logits.shape)
        except ValueError:
            if which == _GROWN:  # the module, or an argument of it, is for this number of nodes only
                break
            raise
        gaps = np.abs(HEADS[traced.head](logits) - output).max(axis=1)
        implied = gaps / logit_errors(model, graph, Present() if model.layers else None)
        if len(wrong := np.flatnonzero(~(implied <= SLACK * torch.finfo(caller.dtype).eps / 2))):
            raise refusal(
                caller.title,
                f"{which} its output at node {wrong[0]} is {gaps[wrong[0]]:.2g} away from what its steps "
                "imply; it may keep state, draw random numbers or count the nodes or edges",
            )
        roundoff = max(roundoff, 2 * implied.max())
    return roundoff
