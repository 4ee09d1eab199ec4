"""Boolean features as JSON: an object that gives each node id the list of its features."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from axkit.data.dataset import numbered
from axkit.data.entries import Entries
from axkit.data.limits import check_size, checked_file
from axkit.data.tables.assembly import Nodes, named_columns
from axkit.data.tables.cells import Table, text_array
from axkit.errors import InputError, some
from axkit.files import read_text

_EXPECTED = 'expected an object of lists, such as {"a": [0, 7], "b": []}'


def read_feature_lists(path: Path, nodes: Nodes, fewest: int = 0) -> tuple[sparse.csr_array, list[str]]:
    """The feature matrix and the feature names. A node that the file leaves out has no features.

    If all features are integers they are column numbers, and the columns run from 0 to the largest, used or
    not, and number at least `fewest`. Two graphs that number their features alike can then share a model.
    Otherwise they are names.
    """
    lists = _lists(path)
    known = set(nodes.ids)
    ids = text_array(id_ if id_ in known else id_.strip() for id_, _ in lists)
    owners = Table(path, ["node"], [ids]).nodes(0, nodes.ids, known=False)
    if owners.min() < 0:
        raise InputError(
            f"unknown node {lists[owners.argmin()][0]!r}; the node ids are {some(nodes.ids)}", path
        )
    for id_, listed in lists:
        if not isinstance(listed, list) or not set(map(type, listed)) <= {int, str}:
            raise InputError(f"the features of node {id_!r} must be a list of integers or names", path)
    features = list(chain.from_iterable(listed for _, listed in lists))
    distinct, lengths = set(features), [len(listed) for _, listed in lists]
    if distinct <= {0, 1} and min(lengths) == max(lengths) > 1:
        raise InputError("these look like vectors of 0 and 1; list the positions of the ones instead", path)
    if all(isinstance(feature, int) and feature >= 0 for feature in distinct):
        check_size(width := max(max(distinct, default=-1) + 1, fewest), "features", path)
        names = list(numbered(width))
    else:
        names, columns = named_columns(map(str, distinct))
        column = dict(zip(distinct, columns, strict=True))
        features = [column[feature] for feature in features]
    rows = np.repeat(owners, lengths)
    entries = Entries(
        "feature values",
        lambda cause, at: InputError(cause, path),
        rows,
        np.array(features, int),
        np.ones(len(rows)),
    )
    return entries.features(nodes.ids, names), names


def _lists(path: Path) -> tuple[tuple[str, Any], ...]:
    """The members of the object. As pairs, a repeated id loses none of its lists."""
    text = read_text(checked_file(path))
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise InputError(
            f"not valid JSON at column {error.colno} ({error.msg})", path, error.lineno
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(_EXPECTED, path) from error
    if not isinstance(pairs, tuple) or not pairs:
        raise InputError(_EXPECTED, path)
    return pairs
