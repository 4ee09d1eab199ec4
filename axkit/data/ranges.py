"""Which data are measurements, and the range that each of their features was seen in."""

from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.contract import has_unit_rows
from axkit.data.encoding import NUMBER


def is_measured(data: Any) -> bool:
    """Whether nodes hold measurements or categories, as opposed to words, flags or normalised rows.

    Numbers count as measurements if most columns that are no flags are mostly filled.
    """
    if data.noun != "node":
        return False
    if data.encoding and any(column.kind != NUMBER for column in data.encoding.columns):
        return True
    features = data.features
    filled = np.bincount(features.indices)[np.unique(features.indices[features.data != 1])]
    return 2 * np.sum(2 * filled > data.n_nodes) > len(filled) and not has_unit_rows(features)


def ranges_of(data: Any, nodes: Ints) -> Floats:
    """Features x 3: the least and the greatest value at these nodes, and 1 if all are whole numbers."""
    rows = data.features[nodes] if len(nodes) else data.features
    broken = np.bincount(rows.indices[rows.data % 1 != 0], minlength=data.n_features)
    ends = (end.toarray().ravel() for end in (rows.min(axis=0), rows.max(axis=0)))
    return np.column_stack([*ends, broken == 0])
