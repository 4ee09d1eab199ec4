"""Explanations as PyG's masks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.explain import Explanation

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.variables import Kind
from axsolve.fixed_sets import pair_keys


def masks_of(kind: Kind, axps: Iterable[Any], ends: Ints | None) -> dict[str, Tensor]:
    """The union of some explanations: 1 where kept. `ends` has a row for each column of the edge_index.

    Kept nodes include any nodes that are targets, and come with the edges between them if there are `ends`.
    In a collection, all the explanations are of one graph.
    """
    listed, masks = list(axps), {}
    for axp in listed:
        if axp.size < 0:
            cause = "has no explanation: its lead is not above" if axp.exists is False else "is too near"
            raise InputError(
                f"{kind.graph.noun} {axp.target} {cause} the margin {axp.margin:g}; "
                "leave it out of index, or give a smaller margin"
            )
    targets = [axp.target for axp in listed if kind.graph.noun == "node"]
    kind = kind if kind.graph.noun == "node" else kind.at(listed[0].target)
    rows = np.vstack([np.empty((0, len(kind.columns)), int), *(axp.members for axp in listed)])
    if isinstance(kind, Edge):
        assert ends is not None
        masks["edge_mask"] = kind.taken(rows, ends)
    else:
        width = len(kind.feature_names) if "feature" in kind.columns else 1
        kept = np.zeros((kind.graph.n_nodes, width), bool)
        kept[tuple(rows.T) if "node" in kind.columns else (slice(None), rows[:, 0])] = True
        masks["node_mask"] = kept = kind.per_feature(kept)
        if isinstance(kind, Node):
            kept[targets] = True
            if ends is not None:
                masks["edge_mask"] = kept[ends, 0].all(axis=1)
    return {name: torch.from_numpy(mask).float() for name, mask in masks.items()}


def _shared_weights(graph: Any, ends: Ints) -> Floats:
    """The repeats of an edge share its weight, as they add up. Those of a loop do not."""
    _, slots, counts = np.unique(pair_keys(ends), return_inverse=True, return_counts=True)
    return graph.adjacency[ends[:, 0], ends[:, 1]] / np.where(ends[:, 0] == ends[:, 1], 1, counts[slots])


def _add_graph_inputs(explanation: Explanation, one: Any, ends: Ints) -> None:
    """The batch vector, and the codes and edge features that the model reads."""
    explanation.batch = torch.zeros(one.n_nodes, dtype=torch.long)
    if one.atoms:
        explanation.x = torch.tensor(one.atoms.codes)
    if one.edge_features is not None:
        rows = torch.tensor(one.edge_features[np.unique(pair_keys(ends), return_inverse=True)[1]])
        explanation.edge_attr = rows.long() if one.atoms else rows.float()
    explanation._model_args += [name for name in ("edge_attr", "batch") if name in explanation]


def to_pyg(axp: Any) -> Explanation:
    """One explanation with the inputs that an Explainer would attach."""
    setting, of_graphs = axp.setting, axp.setting.graph.noun == "graph"
    graph = setting.kind.at(axp.target).graph
    if setting.scope != "input":
        raise InputError(f"PyG has no mask for the {setting.kind.plural} of a linear head; use .items")
    ends = (
        np.column_stack(graph.adjacency.tocoo().coords) if graph.listed_edges is None else graph.listed_edges
    )
    explanation = Explanation(
        x=torch.from_numpy(graph.features.astype(np.float32).toarray()),
        edge_index=torch.tensor(ends.T, dtype=torch.long),
        index=torch.tensor([0 if of_graphs else axp.target]),
        target=torch.tensor([axp.prediction] if of_graphs else setting.predictions),
        **masks_of(setting.kind, [axp], ends),
    )
    explanation._model_args = []  # the further arguments that PyG's metrics give the module
    if graph.is_weighted and np.any((weights := _shared_weights(graph, ends)) != 1):
        explanation.edge_weight, explanation._model_args = torch.from_numpy(weights).float(), ["edge_weight"]
    if of_graphs:
        _add_graph_inputs(explanation, setting.bound.subset([axp.target]), ends)
    if isinstance(setting.kind, Deletion):
        explanation.domain = str(axp.domain)
    return explanation
