"""Finding abductive explanations."""

from typing import Any

import numpy as np
from axsolve.selections import Selections

from axkit.models.base import Model
from axkit.models.domains import Domain
from axkit.reasoning.explanations import Explanations
from axkit.reasoning.running import in_blocks


def explain(
    model: Model,
    graph: Any,
    nodes: Any = None,
    *,
    domain: str | Domain = "present",
    margin: float = 0.0,
    time_limit: float | None = None,
) -> Explanations:
    """A minimal sufficient explanation for each node.

    A set of (node, feature) pairs is *sufficient* if the predicted class leads every other by more than
    `margin`, whatever the remaining pairs do within the `domain`. It is *minimal* if no proper subset is.
    This is the abductive explanation of Ignatiev, Narodytska and Marques-Silva (AAAI 2019).

    Minimal is not smallest, and a node may have many such sets. Nothing is promised about other edges.
    A node whose own lead is not above `margin` has no explanation, and gets size -1.

    Parameters
    ----------
    nodes : indices or a mask; every node by default
    time_limit : seconds of search per node, for models that need a search

    See Also
    --------
    verify : checks such a set, wherever it came from
    """
    lowering = model.lower(graph, domain, margin)
    targets = graph.targets(nodes)
    targets = targets[np.sort(np.unique(targets, return_index=True)[1])]
    parts = in_blocks(
        lowering, targets, lambda start, stop: lowering.explain(targets[start:stop], time_limit), "Explaining"
    )
    selections = Selections.concatenate([Selections.pack([], lowering.arity), *parts])
    return Explanations.of(lowering, targets, selections)
