"""Checks on what users pass, and the default time limits."""

import operator
from numbers import Real
from typing import Any

import numpy as np

from axkit.errors import InputError, some

SEARCH_SECONDS = 1.0  # per target, for a smallest set, a repair or a certificate
QUERY_SECONDS = 10.0


def as_seconds(time_limit: float | None, default: Any = None) -> Any:
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit must be a number of seconds from 0, got {time_limit!r:.60}")
    return default if time_limit is None else time_limit


def as_whole(value: Any, what: str) -> int:
    if not hasattr(value, "__index__") or isinstance(value, bool | np.bool_) or np.ndim(value) or value < 0:
        raise InputError(f"{what} must be a whole number from 0, got {value!r:.60}")
    return operator.index(value)


def as_index(value: Any, names: Any, what: str) -> int:
    """The index of a node, feature or class that is given by its index or, as text, by its name."""
    if isinstance(value, str):
        if value not in names:
            raise InputError(f"unknown {what} {value!r}; expected one of {some(names)}")
        return list(names).index(value)
    if (index := as_whole(value, f"a {what}")) >= len(names):
        raise InputError(f"unknown {what} {index}: indices run from 0 to {len(names) - 1:,}")
    return index


def one_target(graph: Any, node: Any) -> int:
    """The checked index of one node or graph."""
    if not np.isscalar(node) and getattr(node, "ndim", None) != 0:
        raise InputError(f"expected the index of one {graph.noun}, got {node!r:.60}")
    return int(graph.targets([node])[0])
