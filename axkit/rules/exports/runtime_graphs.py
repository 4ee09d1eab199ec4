"""Rules for whole graphs, exported by axkit. This file needs only Python's standard library.

    import rules
    rules.predict(["C", "N", "O", "O"], [(0, 1), (1, 2), (1, 3)])   # (class, rule id), or (None, None)

The first argument is each node's type by name, as a list or as a dict by node, with None for no type.
The second lists (source, target). An undirected edge is given once, or once in each direction.
"""

from typing import Any

# The rules.
DIRECTED = False
NAMED = True
SUBSTRUCTURES: list = []
RULES: list = []
# The end of the rules.


def _type(value: Any) -> Any:
    name = "" if value is None else str(value)
    if NAMED and name.replace(".", "", 1).isdigit():
        raise ValueError(f"the rules know types by their names, but a node has the type {name}")
    return name or None


def _neighbours(nodes: Any, edges: Any) -> dict:
    """For each node, the others with an edge to it."""
    around: dict = {node: set() for node in nodes}
    for source, target, *_ in edges:
        if source not in around or target not in around:
            raise ValueError(f"the edge from {source!r} to {target!r} names a node that is not listed")
        if source != target:
            around[target].add(source)
            if not DIRECTED:
                around[source].add(target)
    return around


def predict(types: Any, edges: Any) -> tuple:
    """One graph's class, and the id of the rule that gave it."""
    pairs = types.items() if hasattr(types, "items") else enumerate(types)
    types = {node: _type(value) for node, value in pairs}
    around = _neighbours(types, edges)
    roots: list = []
    for name, degree, branches in SUBSTRUCTURES:
        roots.append(
            {
                node
                for node, others in around.items()
                if types[node] == name
                and degree in (None, len(others))
                and all(len(others & roots[branch]) >= copies for branch, copies in branches.items())
            }
        )
    for id_, name, conditions in RULES:
        if all((len(roots[substructure]) >= cut) == above for substructure, above, cut in conditions):
            return name, id_
    return None, None
