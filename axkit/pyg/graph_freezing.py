"""Freezing a trained PyG classifier of whole graphs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.nn import ChebConv

from axkit.data.atoms import atom_features
from axkit.data.collection import GraphCollection
from axkit.data.contract import Contract
from axkit.data.converters.from_pyg import as_array
from axkit.data.converters.from_pyg_dataset import weight_attribute
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.models.graph_model import GraphModel
from axkit.problems.rounding import logit_errors, sample_of
from axkit.pyg.calling import clean_copy
from axkit.pyg.graph_calling import GraphCaller, graphs_of, part_of
from axkit.pyg.graph_tracing import refusal, trace_graphs
from axkit.pyg.messages import listed_once
from axkit.pyg.operations import mapped
from axkit.pyg.tracing import HEADS, PRECISIONS, SLACK, Trace
from axsolve.network.network import Network
from axsolve.network.rewriting import weights_first

_CHECKED_AT_ONCE = 4096  # graphs


def largest(graphs: list[Data]) -> Data:
    sample = max(graphs, key=lambda graph: (graph.num_edges, graph.num_nodes))
    if not sample.num_nodes:
        raise InputError("these graphs have no nodes")
    return sample


def freeze_graphs(
    module: torch.nn.Module, data: Any, arguments: Mapping[str, Any], passed: Sequence[str] | None = None
) -> GraphModel:
    """The checked model. See `GraphCaller` for `passed`."""
    with torch.inference_mode(False):  # tracing needs tensors that count their changes
        collection, graphs, module = as_graph(data, "graph"), graphs_of(data), clean_copy(module)
        sample = largest(graphs)
        own = next((each.dtype for each in module.parameters() if each.is_floating_point()), torch.float32)
        caller = GraphCaller(module if own in PRECISIONS else module.float(), sample, arguments, passed)
        smaller = part_of(
            sample, np.arange(sample.num_nodes) < max(sample.num_nodes - 1, 1), np.ones(1, bool)
        )
        weights = weight_attribute(graphs)
        traced, codes, edge_codes = trace_graphs(lambda: caller.on([sample, smaller]), weights)
        if traced.weights != weights or not traced.network.head:
            why = f"move its edge weights from data.{traced.weights} to data.edge_weight"
            raise refusal(caller.title, why if traced.network.head else "it pools nothing")
        logits = traced.network.output
        network = Network(mapped(logits, np.array([[0.0, 1.0]])) if logits.width == 1 else logits)
        named = collection is data and len(collection.class_names) == network.output.width
        model = GraphModel(
            weights_first(network),
            codes=codes.sizes,
            edge_codes=edge_codes.sizes,
            atom_codes=collection.atoms and collection.atoms.book,
            n_features=collection.n_features,
            feature_names=collection.feature_names if collection is data else None,
            class_names=collection.class_names if named else None,
        )
        seen = _check(model, traced, caller, graphs, collection)
    roundoff = 0.0 if own == torch.float64 else max(torch.finfo(own).eps / 2, seen)
    # ChebConv divides by out-degrees, and its model by in-degrees.
    symmetric = not collection.is_directed and any(isinstance(each, ChebConv) for each in module.modules())
    once = listed_once(traced.network, weights)
    taken = None if collection is data else weights or ""
    contract = replace(
        Contract.of(collection), directed=False if symmetric else None, once=once, weights_from=taken
    )
    return model.replace(roundoff=roundoff, contract=contract)


def _trials(graphs: list[Data], whole: GraphCollection) -> Iterator[tuple[str, list[Data], GraphCollection]]:
    """Every graph as it is; then some with nodes deleted, and with edges."""
    filled, random = np.flatnonzero(whole.sizes), np.random.default_rng(0)
    for chosen in np.split(filled, range(_CHECKED_AT_ONCE, len(filled), _CHECKED_AT_ONCE)):
        yield "on the data", [graphs[index] for index in chosen], whole.subset(chosen)
    for which, node_share, edge_share in (
        ("nodes", 0.6, 1),
        ("nodes", 0, 1),
        ("edges", 1, 0.5),
        ("edges", 1, 0),
    ):
        parts = []
        for index in sample_of(whole.sizes, 8):
            lots = random.random(whole.sizes[index])
            both_ways = lots[as_array(graphs[index].edge_index)].sum(axis=0) % 1
            parts.append(part_of(graphs[index], lots <= max(node_share, lots.min()), both_ways < edge_share))
        bare = [Data(**{name: value for name, value in part if name != "y"}) for part in parts]
        collection = GraphCollection.from_pyg(bare, weight=weight_attribute(graphs))
        if whole.atoms:  # a list does not say that it is OGB's
            codes = np.vstack([as_array(part.x) for part in parts])
            collection = collection.replace(**atom_features(codes, whole.atoms.book))
        yield f"with {which} deleted", parts, collection


def _check(
    model: GraphModel, traced: Trace, caller: GraphCaller, graphs: list[Data], whole: GraphCollection
) -> float:
    """Refuse a model that differs from its module beyond rounding. Returns twice the implied roundoff."""
    roundoff, model = 0.0, model.replace(feature_names=None)
    for which, parts, collection in _trials(graphs, whole):
        logits = model.logits(collection)[:, -traced.network.output.width :]
        gaps = np.abs(HEADS[traced.head](logits) - caller.logits(parts)).max(axis=1)
        worst = np.union1d(np.argsort(-np.nan_to_num(gaps, nan=np.inf))[:32], sample_of(collection.sizes, 8))
        implied = gaps[worst] / logit_errors(model, collection.subset(worst))
        if not implied.max() <= SLACK * torch.finfo(caller.dtype).eps / 2:
            raise refusal(
                caller.title,
                f"{which} its output is {gaps.max():.2g} away from what its steps imply; it may keep state, "
                "draw random numbers or count the nodes or edges",
            )
        roundoff = max(roundoff, 2 * implied.max())
    return roundoff
