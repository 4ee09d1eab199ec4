"""What a certificate carries of the model and the graph: enough to work out its margins afresh."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.problems.domains import Domain
from axkit.problems.setting import Setting, Shape
from axkit.problems.solvers.head import HeadSetting
from axkit.problems.solvers.linear import LinearSetting
from axsolve.network.propagation import entry_rows

_CHECKED = {"present", "present+k", "boolean", "rows", "box", "around"}, {"additions", "binary"}


def check_domain(domain: Domain) -> None:
    """Refuse a domain, or a constraint, that axcheck does not know."""
    names, constraints = _CHECKED
    if domain.name not in names or not constraints.issuperset(domain.constraints):
        raise InputError(
            f"certificates do not cover the {domain} domain; use present, boolean, rows or a box"
        )


def graph_name(setting: Setting) -> str:
    """The graph's name without its folders, which are no business of whoever gets the file."""
    return PurePath(setting.graph.name).name


def evidence(setting: Setting, targets: Ints) -> dict[str, Any]:
    """Every part of a certificate but its claims."""
    model = setting.model
    common = {
        "scope": setting.scope,
        "model": {"fingerprint": model.fingerprint, "student_of": model.student_of or ""},
        "graph": {"name": graph_name(setting), "fingerprint": setting.bound.fingerprint},
        "domain": {"name": setting.domain.name},
        "margin": setting.margin,
        "classes": model.class_names,
    }
    return common | _BY_SHAPE[Shape.of(model, setting.domain, setting.graph)](setting, targets)


def field_of(setting: LinearSetting, targets: Any) -> Ints:
    """The nodes within reach of these targets, sorted."""
    return np.unique(np.concatenate([setting.solver.walker.field(target)[0] for target in targets]))


def _gates(setting: HeadSetting, targets: Ints) -> dict[str, Any]:
    ends, items, terms, bias = setting.kind.gates
    gates = {}
    for target in targets:
        names = setting.kind.names(target)[0]
        own = range(ends[target], ends[target + 1])
        gates[setting.graph.ids[target]] = {str(names[items[gate]]): terms[gate].tolist() for gate in own}
    return {"bias": bias.tolist(), "gates": gates}


def _neighbourhood(setting: LinearSetting, targets: Ints) -> dict[str, Any]:
    """Each node lists all its senders, with loops as the model adds them, so that its degree follows."""
    graph, propagation, layer = setting.graph, setting.model.propagation, setting.solver.layer
    edges, features = (
        propagation_matrix(setting.bound, replace(propagation, normalize=False)),
        setting.bound.features,
    )
    nodes = field_of(setting, targets)
    columns = range(graph.n_features) if setting.columns is None else setting.columns
    names = [graph.feature_names[column] for column in columns]

    def row(matrix: sparse.csr_array, node: int, labels: Any) -> list[tuple[str, float]]:
        run = slice(*matrix.indptr[node : node + 2])
        return [(labels[i], x) for i, x in zip(matrix.indices[run], matrix.data[run].tolist(), strict=True)]

    zeros_stay = setting.domain.name in ("present", "rows")
    used = np.unique(features[nodes].indices) if zeros_stay else range(len(names))
    # Some senders lie in no field, as their entry of S is 0: most receive nothing. Their degrees are listed.
    unheard = np.setdiff1d(((edges[nodes] != 0) > (setting.operator[nodes] != 0)).indices, nodes)
    degrees = np.bincount(entry_rows(edges), edges.data, edges.shape[0])
    return {
        "domain": {"name": setting.domain.name, **_parameters(setting, nodes)},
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
        "n_features": setting.model.n_features,
        "degrees": {graph.ids[node]: float(degrees[node]) for node in unheard},
    }


def _parameters(setting: LinearSetting, nodes: Ints) -> dict[str, Any]:
    """The domain's numbers. A bound is one number, one for each feature, or one for each feature and node."""
    domain, graph = setting.domain, setting.graph
    if "additions" in domain.constraints:
        return dict(domain.constraints)
    ids = [graph.ids[node] for node in nodes]

    def written(bound: Floats) -> Any:
        if bound.ndim == 0:
            return float(bound)
        columns = np.broadcast_to(bound, graph.features.shape)[nodes].T.tolist()
        values = (dict(zip(ids, column, strict=True)) if bound.ndim == 2 else column[0] for column in columns)
        return dict(zip(graph.feature_names, values, strict=True))

    return {name: written(bound) for name, bound in domain.arguments().items()}


_BY_SHAPE: dict[Shape, Any] = {Shape.HEAD: _gates, Shape.LINEAR: _neighbourhood}
