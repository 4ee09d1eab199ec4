"""What a PyG Explanation claims, read without importing torch. A part that cannot be checked is refused."""

from typing import Any

import numpy as np
from scipy import sparse

from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError, some
from axkit.problems.setting import Setting

_ALONE = "to judge its node_mask alone, for the predicted class on this graph, pass explanation.node_mask"


def is_pyg(given: Any) -> bool:
    """Whether this is a PyG Explanation."""
    return any(hasattr(given, name) for name in ("node_mask", "edge_mask", "available_explanations"))


def pyg_targets(explanation: Any) -> list[int]:
    """The nodes that an Explanation says it is of, if it says."""
    if (given := getattr(explanation, "index", None)) is None:
        return []
    index = as_array(given).ravel()
    return (np.flatnonzero(index) if index.dtype == bool else index).tolist()


def checked_mask(setting: Setting, target: int, explanation: Any) -> Any:
    """The node_mask, if that is the whole claim, and one about this prediction on this graph."""
    if (own := pyg_targets(explanation)) and target not in own:
        raise InputError(f"that explanation is of node {some(own)}, not of {target}")
    if (mask := getattr(explanation, "node_mask", None)) is None:
        raise InputError("that explanation has no node_mask; proofs here concern features, not edges")
    for name in {"edge_mask", *getattr(explanation, "available_explanations", ())} - {"node_mask"}:
        if (other := getattr(explanation, name, None)) is not None and np.any(as_array(other) != 1):
            raise InputError(
                f"that explanation's {name} cannot be checked, as proofs keep every edge; {_ALONE}"
            )
    if (classes := getattr(explanation, "target", None)) is not None:
        _check_class(setting, target, own, as_array(classes))
    if setting.graph.noun == "node" and (part := _other_input(setting, explanation)):
        raise InputError(f"that explanation's {part} is not this graph's; {_ALONE}")
    return mask


def _check_class(setting: Setting, target: int, own: list[int], classes: np.ndarray) -> None:
    """PyG gives a class for every node; one for each index is understood too."""
    targets = range(setting.graph.n_targets) if classes.size == setting.graph.n_targets else own or [target]
    if classes.size != len(targets):
        raise InputError(
            f"that explanation's target of shape {classes.shape} is not a class per node; {_ALONE}"
        )
    claimed, predicted = classes.ravel()[targets.index(target)], setting.predictions[target]
    if claimed != predicted:
        raise InputError(
            f"that explanation's target at {setting.graph.noun} {target} is {claimed:g}, but the model "
            f"predicts class {predicted}, and only a prediction can be proved; {_ALONE}"
        )


def _other_input(setting: Setting, explanation: Any) -> str | None:
    """Which of the inputs that an Explainer attaches differs from the graph, as that of a subgraph would."""
    graph = setting.graph
    if (x := getattr(explanation, "x", None)) is not None:
        rows = sparse.csr_array(np.atleast_2d(as_array(x.to_dense())), dtype=float)
        if rows.shape != graph.features.shape or np.any(
            (abs(rows - graph.features) - abs(rows) / 100).data > 1e-7
        ):
            return "x"
    edges = getattr(explanation, "edge_index", None)
    if "strided" in str(getattr(edges, "layout", "")):
        (sources, targets), listed = as_array(edges), graph.adjacency.tocoo()
        ours = listed.row.astype(np.int64) * graph.n_nodes + listed.col
        if not np.array_equal(np.unique(sources.astype(np.int64) * graph.n_nodes + targets), np.sort(ours)):
            return "edge_index"
    return None
