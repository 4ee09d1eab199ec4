"""What a certificate carries of the model and the graph: enough to work out its margins afresh."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.head import HeadLowering
from axkit.problems.domains import Boolean, Box, Present, PresentPlus, Rows
from axkit.problems.linear_lowering import LinearLowering
from axkit.problems.lowering import Lowering


def domain_name(lowering: Lowering) -> str:
    """What the checker calls the domain. One that it does not know is refused."""
    domain = lowering.domain
    if type(domain) is PresentPlus:
        return "present+k"
    if type(domain) not in (Present, Boolean, Rows) and not isinstance(domain, Box):
        raise InputError(
            f"certificates do not cover the {domain} domain; use present, boolean, rows or a box"
        )
    return str(domain).partition(":")[0]


def graph_name(lowering: Lowering) -> str:
    """The graph's name without its folders, which are no business of whoever gets the file."""
    return PurePath(lowering.graph.name).name


def evidence(lowering: Lowering, targets: Ints) -> dict[str, Any]:
    """Every part of a certificate but its claims."""
    model = lowering.model
    common = {
        "scope": model.scope,
        "model": {"fingerprint": model.fingerprint, "student_of": model.student_of or ""},
        "graph": {"name": graph_name(lowering), "fingerprint": lowering.bound.fingerprint},
        "domain": {"name": domain_name(lowering)},
        "margin": lowering.margin,
        "classes": model.class_names,
    }
    if isinstance(lowering, HeadLowering):
        return common | _gates(lowering, targets)
    assert isinstance(lowering, LinearLowering)
    nodes = np.unique(np.concatenate([lowering.solver.walker.field(target)[0] for target in targets]))
    common["domain"] = {"name": domain_name(lowering), **_parameters(lowering, nodes)}
    return common | _neighbourhood(lowering, nodes)


def _gates(lowering: HeadLowering, targets: Ints) -> dict[str, Any]:
    ends, items, terms, bias = lowering.gates
    gates = {}
    for target in targets:
        names = lowering.item_names(target)
        own = range(ends[target], ends[target + 1])
        gates[lowering.graph.ids[target]] = {str(names[items[gate]]): terms[gate].tolist() for gate in own}
    return {"bias": bias.tolist(), "gates": gates}


def _neighbourhood(lowering: LinearLowering, nodes: Ints) -> dict[str, Any]:
    """Each node lists all its senders, with loops as the model adds them, so that its degree follows."""
    graph, propagation, layer = lowering.graph, lowering.model.propagation, lowering.solver.layer
    edges, features = (
        propagation_matrix(lowering.bound, replace(propagation, normalize=False)),
        lowering.bound.features,
    )
    columns = range(graph.n_features) if lowering.columns is None else lowering.columns
    names = [graph.feature_names[column] for column in columns]

    def row(matrix: sparse.csr_array, node: int, labels: Any) -> list[tuple[str, float]]:
        run = slice(*matrix.indptr[node : node + 2])
        return [(labels[i], x) for i, x in zip(matrix.indices[run], matrix.data[run].tolist(), strict=True)]

    zeros_stay = isinstance(lowering.domain, Present)
    used = np.unique(features[nodes].indices) if zeros_stay else range(len(names))
    return {
        "normalize": bool(propagation.normalize),
        "hop_weights": layer.hop_weights.tolist(),
        "hop_biases": layer.hop_biases.tolist(),
        "weights": {names[feature]: layer.weights[feature].tolist() for feature in used},
        "nodes": {
            graph.ids[node]: {
                "senders": row(edges, node, graph.ids),
                "features": dict(row(features, node, names)),
            }
            for node in nodes
        },
    }


def _parameters(lowering: LinearLowering, nodes: Ints) -> dict[str, Any]:
    """The domain's numbers. A bound is one number, one for each feature, or one for each feature and node."""
    domain, graph = lowering.domain, lowering.graph
    if not isinstance(domain, Box):
        return {"additions": domain.additions} if isinstance(domain, PresentPlus) else {}
    ids = [graph.ids[node] for node in nodes]

    def written(bound: Floats) -> Any:
        if bound.ndim == 0:
            return float(bound)
        columns = np.broadcast_to(bound, graph.features.shape)[nodes].T.tolist()
        values = (dict(zip(ids, column, strict=True)) if bound.ndim == 2 else column[0] for column in columns)
        return dict(zip(graph.feature_names, values, strict=True))

    if domain_name(lowering) == "around":
        return {"radius": written(domain.upper)}
    return {"lower": written(domain.lower), "upper": written(domain.upper)}
