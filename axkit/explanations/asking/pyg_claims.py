"""What a PyG Explanation claims, read without importing torch. A part that cannot be checked is refused."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError, some
from axkit.problems.deletions import Edge, Node
from axkit.problems.setting import Setting

_ALONE = "to judge its {0} alone, for the predicted class on this graph, pass explanation.{0}"


def is_pyg(given: Any) -> bool:
    """Whether this is a PyG Explanation."""
    return any(hasattr(given, name) for name in ("node_mask", "edge_mask", "available_explanations"))


def pyg_targets(explanation: Any) -> list[int]:
    """The nodes that an Explanation says it is of, if it says."""
    if (given := getattr(explanation, "index", None)) is None:
        return []
    index = as_array(given).ravel()
    return (np.flatnonzero(index) if index.dtype == bool else index).tolist()


def _hides(explanation: Any, name: str) -> bool:
    """Whether it has such a mask, and that leaves something out."""
    return (mask := getattr(explanation, name, None)) is not None and bool(np.any(as_array(mask) != 1))


def pyg_domain(explanation: Any) -> str | None:
    """The domain of deletions that axkit proved it in, or edges if only its edge mask says anything."""
    if str(own := getattr(explanation, "domain", "")).startswith(("edges", "nodes")):
        return own
    if getattr(explanation, "node_mask", None) is None:
        return None if getattr(explanation, "edge_mask", None) is None else "edges"
    return "edges" if _hides(explanation, "edge_mask") and not _hides(explanation, "node_mask") else None


def _listed_edges(explanation: Any) -> np.ndarray | None:
    edges = getattr(explanation, "edge_index", None)
    return as_array(edges).T if "strided" in str(getattr(edges, "layout", "")) else None


def _follows_nodes(explanation: Any) -> bool:
    """Whether its edge mask keeps every edge between the nodes that its node mask keeps."""
    if (ends := _listed_edges(explanation)) is None:
        return False
    kept, edges = as_array(explanation.node_mask).max(axis=-1) > 0, as_array(explanation.edge_mask)
    return edges.shape == (len(ends),) and bool(np.all(edges[kept[ends].all(axis=1)] == 1))


def _of_one_graph(explanation: Any, target: int, count: int) -> Any:
    """The part about one graph, with no index: PyG's counts within a batch, which may be the collection."""
    batch, part = getattr(explanation, "batch", None), copy(explanation)
    if batch is not None and len(batch) and (size := int(batch.max()) + 1) > 1:
        if size != count or target not in (pyg_targets(explanation) or [target]):
            raise InputError(
                f"that explanation is of a batch, and not of graph {target} among these {count:,}; "
                "explain each graph alone, or pass the batch as the data"
            )
        part = explanation.subgraph(batch == target)
        part.target = None if (classes := getattr(explanation, "target", None)) is None else classes[target]
    part.index = None
    return part


def checked_mask(setting: Setting, target: int, explanation: Any) -> tuple[Any, np.ndarray | None]:
    """The mask of this domain's variables, with the edges that it scores if it lists them.

    It must be the whole claim, and one about this prediction on this graph.
    """
    used = "edge_mask" if isinstance(setting.kind, Edge) else "node_mask"
    alone = _ALONE.format(used)
    of_graphs = setting.graph.noun == "graph" and setting.scope == "input"
    if of_graphs:
        explanation = _of_one_graph(explanation, target, len(setting.graph))
    if (own := pyg_targets(explanation)) and target not in own:
        raise InputError(f"that explanation is of node {some(own)}, not of {target}")
    if (mask := getattr(explanation, used, None)) is None:
        raise InputError(f"that explanation has no {used}, which the {setting.domain.name} domain needs")
    for name in {"node_mask", "edge_mask", *getattr(explanation, "available_explanations", ())} - {used}:
        implied = name == "edge_mask" and isinstance(setting.kind, Node)
        if _hides(explanation, name) and not (implied and _follows_nodes(explanation)):
            raise InputError(
                f"that explanation's {name} cannot be checked together with its {used}; {alone}"
                + f", and likewise explanation.{name}" * (name in ("node_mask", "edge_mask"))
            )
    if (classes := getattr(explanation, "target", None)) is not None:
        _check_class(setting, target, own, as_array(classes), alone)
    if (of_graphs or setting.graph.noun == "node") and (part := _other_input(setting, target, explanation)):
        raise InputError(f"that explanation's {part} is not this graph's; {alone}")
    return mask, _listed_edges(explanation) if used == "edge_mask" else None


def _check_class(setting: Setting, target: int, own: list[int], classes: np.ndarray, alone: str) -> None:
    """PyG gives a class for every node; one for each index is understood too."""
    targets = range(setting.graph.n_targets) if classes.size == setting.graph.n_targets else own or [target]
    if classes.size != len(targets):
        raise InputError(
            f"that explanation's target of shape {classes.shape} is not a class per node; {alone}"
        )
    claimed, predicted = classes.ravel()[targets.index(target)], setting.predictions[target]
    if claimed != predicted:
        raise InputError(
            f"that explanation's target at {setting.graph.noun} {target} is {claimed:g}, but the model "
            f"predicts class {predicted}, and only a prediction can be proved; {alone}"
        )


def _other_input(setting: Setting, target: int, explanation: Any) -> str | None:
    """Which of the inputs that an Explainer attaches differs from the graph, as that of a subgraph would."""
    graph = setting.kind.at(target).graph
    if atoms := getattr(setting.graph, "atoms", None):
        graph = graph.replace(features=atoms.codes[setting.graph.rows(target)], feature_names=None)
    if (x := getattr(explanation, "x", None)) is not None:
        rows = sparse.csr_array(np.atleast_2d(as_array(x.to_dense())), dtype=float)
        if rows.shape != graph.features.shape or np.any(
            (abs(rows - graph.features) - abs(rows) / 100).data > 1e-7
        ):
            return "x"
    if (ends := _listed_edges(explanation)) is not None:
        (sources, targets), listed = ends.T, graph.adjacency.tocoo()
        ours = listed.row.astype(np.int64) * graph.n_nodes + listed.col
        if not np.array_equal(np.unique(sources.astype(np.int64) * graph.n_nodes + targets), np.sort(ours)):
            return "edge_index"
    return None
