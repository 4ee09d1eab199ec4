"""The links of a whole graph under one convention, and the variable that can delete each."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axsolve.general.program import Convention
from axsolve.general.state import LINK, NONE
from axsolve.network.edges import numbered_edges
from axsolve.network.propagation import entry_rows
from axsolve.numerics.exact import Ints


class Links(NamedTuple):
    starts: Ints  # per receiver
    records: Any  # of LINK, with the graph's own numbers for nodes and edges


def links_of(adjacency: sparse.csr_array, convention: Convention, deleted: str | None) -> Links:
    """A loop that the convention adds is no variable. One in the graph is a link beside it, or its excess.

    `deleted` is "edges", "nodes" or None. A node counts only while it is there, so only its senders matter.
    """
    propagation, n_nodes = convention.propagation, adjacency.shape[0]
    senders, receivers = (entry_rows(adjacency), adjacency.indices)[:: -1 if propagation.reverse else 1]
    weights = np.ones(adjacency.nnz) if convention.weights == "ignored" else adjacency.data.copy()
    loops, variables = senders == receivers, np.full(adjacency.nnz, NONE)
    weights[loops] -= {"fill": propagation.loop_weight, "replace": weights[loops]}.get(propagation.loops, 0.0)
    if deleted:
        variables = numbered_edges(adjacency)[1] if deleted == "edges" else np.where(loops, NONE, senders)
    if propagation.loops != "none":
        senders, receivers = (np.append(ends, np.arange(n_nodes)) for ends in (senders, receivers))
        weights = np.append(weights, np.full(n_nodes, propagation.loop_weight))
        variables = np.append(variables, np.full(n_nodes, NONE))
    masses = np.ones(len(weights)) if convention.weights == "scales" else weights
    kept = np.flatnonzero(masses)
    kept = kept[np.lexsort((senders[kept], receivers[kept]))]
    records = np.zeros(len(kept), LINK)
    records["sender"], records["variable"] = senders[kept], variables[kept]
    records["weight"], records["mass"] = weights[kept], masses[kept]
    keys = receivers[kept].astype(np.int64) << 32 | senders[kept]
    back = np.searchsorted(keys, reverse := keys << 32 | keys >> 32).clip(max=len(keys) - 1)
    tied = (records["variable"][back] == records["variable"]) | (deleted == "nodes")
    records["mirror"] = np.where((keys[back] == reverse) & tied, back, NONE)
    return Links(np.searchsorted(receivers[kept], np.arange(n_nodes + 1)), records)
