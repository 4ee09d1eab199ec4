"""An explanation of a whole graph drawn on it, with a counterexample if there is one."""

from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.drawing.diagram import Diagram
from axkit.drawing.molecules import BOND, MOST_NODES, PALE, Molecule, type_names
from axkit.drawing.pictures import BLUE, ORANGE, RED, Picture
from axkit.explanations.parts import of_edges, part_of
from axkit.problems.deletions import Deletion
from axkit.problems.setting import Setting
from axkit.text import counted

_MOST_NUMBERED = 6
_TOUCHED = "#bdd5f0"  # the ends of kept edges


def molecule(
    setting: Setting, target: int, title: str, members: Ints, changed: Ints, role: str, effect: str
) -> Picture:
    """`role` and `effect` say in the legend what the members are, and what the change does."""
    data, edges, deletes = setting.graph, of_edges(setting), isinstance(setting.kind, Deletion)
    count = int(data.sizes[target])
    if not 0 < count <= MOST_NODES:
        return Diagram(np.zeros((1, 2)), np.ones(1)).finished(
            title, f"A graph of {counted(count, 'node')} is not drawn."
        )
    adjacency = data.adjacency[data.rows(target), data.rows(target)]
    kept, lost = part_of(setting, target, members), part_of(setting, target, changed)
    gone = lost.adjacency if edges else adjacency * 0
    if deletes and not edges:
        gone = adjacency - adjacency * np.outer(~lost.nodes, ~lost.nodes)
    free, change = ("deletable", f"deleted: {effect}") if deletes else ("free", f"changed: {effect}")

    picture = Molecule(adjacency, type_names(data, target))
    picture.bonds(adjacency - gone, BOND, free * edges)
    picture.bonds(kept.adjacency * deletes, BLUE, role * edges)
    picture.bonds(gone - gone * (kept.adjacency != 0), RED, dashed=True)
    picture.atoms(kept.nodes, _TOUCHED if edges else BLUE, role * (not edges))
    picture.atoms(~kept.nodes, PALE, free * (not edges))
    model: Any = setting.model
    if hasattr(model, "claimed_nodes") and (own := model.claimed_nodes(data, target)) is not None:
        picture.rings(own, ORANGE, "the model's own rationale", 1.5)
    if edges:
        picture.crosses(changed, change)
    else:
        picture.rings(lost.nodes, RED, change, 1)
    if len(named := np.flatnonzero(lost.nodes)) <= _MOST_NUMBERED:  # as the words beside it call them
        picture.name(named, map(str, named))

    part, whole = (len(members), len(picture.ends(adjacency))) if edges else (kept.nodes.sum(), count)
    counts = f"{part:,} of {counted(whole, 'edge' if edges else 'node')} {role}"
    return picture.finished(title, counts + f", {len(changed):,} deleted" * bool(deletes and len(changed)))
