"""Each node's distinct surroundings, as a decision diagram over the variables (Bryant, 1986).

After k hops, a node's *state* is its own state a hop earlier and the multiset of its links' labels and their
senders' states, as in the Weisfeiler-Leman test. Its value in any network depends on nothing else. So a
deleted edge hides all behind it, sibling hydrogens are interchangeable, and equal states of two nodes are
one.
"""

from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel, small
from axsolve.numerics.exact import Ints
from axsolve.tables.hashing import number_of, table_of

# The first two leaves of every diagram. The others are states.
OVER_BUDGET, GONE = range(2)
# A variable's place in a question.
DELETED, KEPT, FREE = range(3)
#: The variable of a leaf, and of a link that cannot be deleted. Variables and labels are below it.
NO_VARIABLE = (1 << 15) - 1
NO_LINK = (1 << 63) - 1
_VERTEX = (1 << 32) - 1


class Diagram(NamedTuple):
    """Vertices, the leaves first. Variables rise along every path."""

    variables: Ints
    children: Ints  # vertices x (deleted, kept)
    roots: Ints  # per node

    @classmethod
    def of(cls, variables: Ints, children: Ints, roots: Ints) -> "Diagram":
        return cls(*(np.ascontiguousarray(part, np.int32) for part in (variables, children, roots)))


def packed(labels: Ints, variables: Ints, vertices: Ints) -> Ints:
    """Links as single numbers: a label, the variable that deletes it, and its sender's vertex."""
    return labels.astype(np.int64) << 48 | variables.astype(np.int64) << 32 | vertices


def unpacked(links: Ints) -> tuple[Ints, Ints]:
    """Their labels and vertices."""
    return links >> 48, links & _VERTEX


@small
def _next_variable(diagram: Diagram, rows: Ints, row: int) -> int:
    least = NO_VARIABLE
    for k in range(rows.shape[1] - 1):
        link = rows[row, k]
        if link == NO_LINK:
            break
        least = min(least, link >> 32 & NO_VARIABLE, diagram.variables[link & _VERTEX])
    return least


@small
def _decide(diagram: Diagram, rows: Ints, row: int, variable: int, place: int, new: int) -> int:
    """Write this row as row `new`, sorted and with a variable decided. Returns it, or a special leaf."""
    count, width = 0, rows.shape[1] - 1
    for k in range(width):
        link = rows[row, k]
        if link == NO_LINK:
            break
        if link >> 32 & NO_VARIABLE == variable:
            if place == DELETED:
                continue
            link |= NO_VARIABLE << 32
        vertex = link & _VERTEX
        if diagram.variables[vertex] == variable:
            vertex = diagram.children[vertex, place]
        if vertex == GONE and k:
            continue
        if vertex == GONE or (vertex == OVER_BUDGET and link >> 32 & NO_VARIABLE == NO_VARIABLE):
            return vertex
        link, at = link & ~_VERTEX | vertex, count
        while at > 1 and rows[new, at - 1] > link:
            rows[new, at] = rows[new, at - 1]
            at -= 1
        rows[new, at], count = link, count + 1
    for k in range(count, width):
        rows[new, k] = NO_LINK
    return new


@kernel
def _expanded(diagram: Diagram, starts: Ints, budget: int, most: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Every row that deciding variables leads to. Its last column counts deletions, if there is a budget."""
    n_nodes, width = starts.shape
    rows = np.empty((most + n_nodes + 4, width + 1), np.int64)
    variables, children = np.empty(len(rows), np.int32), np.empty((len(rows), 2), np.int32)
    roots, count = np.empty(n_nodes, np.int32), 2
    for special in range(2):
        rows[special], variables[special] = NO_LINK - special, NO_VARIABLE
    table = table_of(rows, np.int64(0), n_nodes + 1024)
    for node in range(n_nodes):
        for k in range(width):
            rows[count, k] = starts[node, k]
        rows[count, width], variables[count] = 0, _next_variable(diagram, rows, count)
        roots[node] = number_of(table, rows, count)
        count += roots[node] == count
    row = 2
    while row < count <= most:
        if 2 * count > len(table):
            table = table_of(rows, count, 2 * count)
        for place in range(2 * (variables[row] != NO_VARIABLE)):
            deleted = rows[row, width] + (place == DELETED and budget < NO_VARIABLE)
            child = (
                OVER_BUDGET if deleted > budget else _decide(diagram, rows, row, variables[row], place, count)
            )
            if child == count:
                variables[count] = _next_variable(diagram, rows, count)
                rows[count, width] = 0 if variables[count] == NO_VARIABLE else deleted
                child = number_of(table, rows, count)
                count += child == count
            children[row, place] = child
        row += 1
    return rows[:count], variables[:count], children[:count], roots


@kernel
def _reduced(variables: Ints, children: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Merge equal vertices, from the leaves up. Returns their rows, and the new number of each old one."""
    rows, numbers = np.zeros((len(order) + 1, 3), np.int32), np.empty(len(order), np.int32)
    table, count = table_of(rows, np.int64(0), len(order) // 2), 0
    for k, vertex in enumerate(order):
        rows[count, 0], number = variables[vertex], count
        if variables[vertex] != NO_VARIABLE:
            if variables[vertex] != variables[order[k - 1]]:
                room = 0
                while k + room < len(order) and variables[order[k + room]] == variables[vertex]:
                    room += 1
                table = table_of(rows, np.int64(0), room)
            low, high = numbers[children[vertex, 0]], numbers[children[vertex, 1]]
            rows[count, 1], rows[count, 2] = low, high
            number = low if low == high else number_of(table, rows, count)
        numbers[vertex] = number
        count += number == count
    return rows[:count], numbers


def one_hop_on(diagram: Diagram, links: Ints, budget: int, most: int) -> tuple[Diagram, Ints, int] | None:
    """The next diagram, the row of each of its leaves, and the number of steps; None past `most` steps.

    `links` has a row for each node: a link from itself, its others, and NO_LINK. So has a leaf.
    """
    links = np.column_stack([links[:, 0], np.sort(links[:, 1:])])
    rows, variables, children, roots = _expanded(diagram, links, budget, most)
    if len(rows) > most:
        return None
    vertices, numbers = _reduced(variables, children, np.argsort(-variables.astype(np.int16), kind="stable"))
    leaves = rows[variables == NO_VARIABLE, :-1]
    leaves[:2], leaves[:2, 0] = NO_LINK, GONE
    return Diagram.of(vertices[:, 0], vertices[:, 1:], numbers[roots]), leaves, len(rows)


@kernel
def leaves_at(diagram: Diagram, points: Ints) -> Ints:
    """Points x nodes: the leaf that each root reaches. A point has a place for every variable."""
    leaves = np.empty((len(points), len(diagram.roots)), np.int32)
    for p in range(len(points)):
        for node, vertex in enumerate(diagram.roots):
            while diagram.variables[vertex] != NO_VARIABLE:
                vertex = diagram.children[vertex, points[p, diagram.variables[vertex]]]
            leaves[p, node] = vertex
    return leaves


def with_counter(diagram: Diagram, n_variables: int, budget: int) -> tuple[Diagram, Ints]:
    """With more vertices, and for each budget up to this one a root whose leaf is OVER_BUDGET or GONE."""
    variable, left = np.mgrid[: n_variables + 1, -1 : budget + 1]
    needed = (left >= 0) & (left < n_variables - variable)
    vertex = np.where(left < 0, OVER_BUDGET, GONE)
    vertex[needed] = len(diagram.variables) + np.arange(needed.sum())
    rows, columns = np.nonzero(needed)
    children = np.column_stack([vertex[rows + 1, columns - 1], vertex[rows + 1, columns]])
    whole = np.append(diagram.variables, rows), np.vstack([diagram.children, children]), diagram.roots
    return Diagram.of(*whole), vertex[0, 1:]
