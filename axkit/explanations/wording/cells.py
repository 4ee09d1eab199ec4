"""The cells of a table in words, node by node."""

from collections.abc import Callable
from typing import cast

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.problems.cells import Cell
from axkit.problems.domains import Observed
from axkit.problems.posing import solver_for
from axkit.problems.setting import Setting
from axkit.text import counted, first_few

_NODES, _CELLS = 8, 6  # lines, and cells on one, unless all are asked for


def by_node(
    kind: Cell,
    target: int,
    rows: Ints,
    effects: Floats,
    texts: Callable[[Ints], list[str]],
    whole: bool = False,
) -> list[str]:
    """A line for each node: the target first, and then the strongest. ``texts(places)`` words some rows."""
    nodes, slots = np.unique(rows[:, 0], return_inverse=True)
    order = np.lexsort((-np.bincount(slots, effects, len(nodes)), nodes != target))
    lines = []
    for slot in order[: None if whole else _NODES]:
        own = np.flatnonzero(slots == slot)
        listed = texts(own[np.argsort(-effects[own], kind="stable")])
        lines.append(
            f"  {kind.role(target, nodes[slot])}: {first_few(listed, len(own) if whole else _CELLS)}"
        )
    return lines + [f"  and at {counted(len(nodes) - len(lines), 'more node')}"] * (len(lines) < len(nodes))


def telling_values(setting: Setting, target: int, among: Ints | None = None) -> dict[int, str]:
    """For a model of tables, the value at each node that the lead has most to lose by. It proves nothing."""
    model, graph = setting.model, setting.graph
    if "observed" not in (model.domain, setting.domain):
        return {}
    try:
        cells = setting if isinstance(setting.kind, Cell) else model.cache.get("cells")
        if cells is None or cells.graph is not graph:
            domain = Observed().of(model, graph)
            cells = model.cache["cells"] = solver_for(model, domain, graph)(model, graph, domain, 0.0)
        problem, variables = cells.problem(target)
    except InputError:  # too large, and only a remark
        return {}
    rivals = np.delete(cells.logits[target], cells.predictions[target])
    losses = problem.slopes(int(rivals.argmax()))
    order = np.argsort(-losses, kind="stable")
    order = order[(losses > 0 if among is None else variables.locate(among)[0])[order]]
    rows = variables.rows[order[np.unique(variables.rows[order, 0], return_index=True)[1]]]
    return dict(zip(rows[:, 0].tolist(), cast(Cell, cells.kind).says(rows), strict=True))
