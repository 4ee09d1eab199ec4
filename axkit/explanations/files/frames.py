"""Explanations as pandas tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.problems.cells import Cell
from axkit.problems.deletions import Edge
from axkit.problems.setting import Setting


def members_frame(setting: Setting, sets: Iterable[tuple[int, Ints]]) -> Any:
    """A row for each member of each target's set, by id and name, with any weight or value."""
    import pandas

    kind, listed = setting.kind, [setting.variables(target, members) for target, members in sets]
    rows = [[setting.graph.ids[each.target], *cells] for each in listed for cells in each.cells()]
    frame = pandas.DataFrame(rows, columns=["target", *kind.columns])
    if isinstance(kind, Edge):
        frame["weight"] = np.concatenate(
            [np.zeros(0), *(kind.at(each.target).weights(each.rows) for each in listed)]
        )
    if isinstance(kind, Cell):
        told = [value for each in listed for value in kind.told(each.rows, kind.own(each.rows))]
        frame["value"] = pandas.Series(told, dtype=object)
    return frame
