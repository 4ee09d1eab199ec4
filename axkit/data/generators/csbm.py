"""The two-class contextual stochastic block model, and the shifts that Matcha is tested on."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import check_seed
from axkit.data.graph import Graph
from axkit.errors import InputError

MAX_CELLS = 200_000_000


class Setting(NamedTuple):
    """The first arguments of `csbm_graph`."""

    degree: float
    homophily: float
    attribute_shift: float = 0.0


_STRUCTURE_SHIFTS = {
    "homo -> hetero": (Setting(5, 0.8), Setting(5, 0.2)),
    "hetero -> homo": (Setting(5, 0.2), Setting(5, 0.8)),
    "high -> low": (Setting(10, 0.8), Setting(2, 0.8)),
    "low -> high": (Setting(2, 0.8), Setting(10, 0.8)),
}
#: The eight settings of Bao et al. (ICLR 2025), as (source, target).
SHIFTS = {
    name + suffix: (source, target._replace(attribute_shift=shift))
    for suffix, shift in (("", 0.0), (" + attributes", 0.02))
    for name, (source, target) in _STRUCTURE_SHIFTS.items()
}


def csbm_graph(
    degree: float = 5,
    homophily: float = 0.8,
    attribute_shift: float = 0.0,
    *,
    n_nodes: int = 5000,
    n_features: int = 2000,
    signal: float = 0.03,
    seed: int = 0,
) -> Graph:
    """A graph with two equal classes and dense Gaussian features.

    Each feature is ``(+-signal + attribute_shift + noise) / sqrt(n_features)``. Two nodes are joined with
    probability ``degree * homophily / n_nodes`` within a class, and ``degree * (1 - homophily) / n_nodes``
    across. That is the rule of Matcha's released code, under which the mean degree is `degree` / 2.

    ``axkit.data.generators`` has the paper's settings in `csbm.SHIFTS`, and closed forms in `csbm_theory`.
    """
    if n_nodes < 2 or n_nodes % 2 or not 0 < n_nodes * n_features <= MAX_CELLS:
        raise InputError(
            f"expected even n_nodes and 1 to {MAX_CELLS:,} feature values, got {n_nodes} x {n_features}"
        )
    if not (0 <= homophily <= 1 and 0 <= degree <= n_nodes):
        raise InputError(
            f"expected homophily from 0 to 1 and degree from 0 to n_nodes, got {homophily} and {degree}"
        )
    check_seed(seed)
    random, half = np.random.default_rng(seed), n_nodes // 2

    def block(share: float) -> sparse.coo_array:
        cells = random.choice(half**2, random.binomial(half**2, degree * share / n_nodes), replace=False)
        return sparse.coo_array((np.ones(len(cells)), np.divmod(cells, half)), shape=(half, half))

    upper = sparse.triu(
        sparse.block_array([[block(homophily), block(1 - homophily)], [None, block(homophily)]]), 1
    )
    labels = np.repeat([0, 1], half)
    values = random.standard_normal((n_nodes, n_features))
    values += (signal * (2 * labels - 1) + attribute_shift)[:, None]
    values /= np.sqrt(n_features)
    columns, ends = (
        np.tile(np.arange(n_features, dtype=np.int32), n_nodes),
        np.arange(n_nodes + 1) * n_features,
    )
    features = sparse.csr_array((values.ravel(), columns, ends.astype(np.int32)))  # no search for zeros
    return Graph(upper + upper.T, features, labels, name=f"CSBM({degree:g}, {homophily:g})")
