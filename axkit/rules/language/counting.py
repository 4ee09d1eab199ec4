"""Counting marked nodes at or within a distance, by the cheapest way that settles a threshold.

Small neighbourhoods are listed. Around hubs, a short list of witnesses settles every count within a distance,
and most at one. The rest are counted in full: whether anything lies at exactly three hops is in general as
hard as a graph's diameter, for which no linear method is known.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from axkit.arrays import Floats, Ints
from axkit.rules.language.walks import chunks, pattern, walks
from axkit.rules.language.witnesses import BITS, Field
from axsolve.network.distances import nodes_by_distance

MOST_WALKS = 2_000  # from a target whose neighbourhood is listed
MOST_WITNESSES = 128  # in a list
SPARE = 16  # more witnesses for a count at one distance, as some lie nearer
LISTING_COST = 8  # of one walk, in steps of `Field.by_bits`


class Wanted(NamedTuple):
    """One count."""

    marked: NDArray[np.bool_]  # per node
    within: bool
    enough: float  # from here on its value does not matter


def counts(links: sparse.csr_array, targets: Ints, hops: int, wanted: Sequence[Wanted]) -> Floats:
    """Targets x counts over so many hops. Beside a hub, one that reaches `enough` may be given as inf."""
    targets, back = np.unique_inverse(targets)
    work, values = walks(links, hops)[targets], np.empty((len(targets), len(wanted)))
    listed = work <= MOST_WALKS
    listed |= work[~listed].sum() <= links.nnz + links.shape[0]  # as it always is over one hop
    values[listed] = _listed(links, targets[listed], work[listed], hops, wanted)
    if not listed.all():
        targets, work = targets[~listed], work[~listed]
        field = Field(links, targets, hops)
        for at, one in enumerate(wanted):
            found, settled = _witnessed(field, len(targets), one)
            if not (one.within or settled.all()):
                settled |= _all_nearer(links, field.nodes[one.marked[field.nodes]], hops)[targets]
            if not settled.all():
                found[~settled] = _in_full(links, targets[~settled], work[~settled], hops, one)
            values[~listed, at] = np.where(found < one.enough, found, np.inf)
    return values[back]


def _listed(
    links: sparse.csr_array, targets: Ints, work: Floats, hops: int, wanted: Sequence[Wanted]
) -> Floats:
    marked = sparse.hstack([sparse.csc_array(one.marked[:, None]) for one in wanted], "csr", float)
    within, parts = np.array([one.within for one in wanted]), []
    for part in chunks(work + len(wanted)):
        *nearer, last = (
            (shell @ marked).toarray() for shell in nodes_by_distance(links, targets[part], hops)
        )
        parts.append(last + within * sum(nearer))
    return np.vstack(parts)


def _witnessed(field: Field, count: int, one: Wanted) -> tuple[Floats, NDArray[np.bool_]]:
    """What short lists find at the field's `count` targets, and where that settles it."""
    if (most := one.enough if one.within else 2 * one.enough + SPARE) > MOST_WITNESSES:
        return np.zeros(count), np.zeros(count, bool)
    found, complete = field.by_lists(field.witnesses(one.marked), one.within, int(most))
    return found, complete | (found >= one.enough)


def _all_nearer(links: sparse.csr_array, nodes: Ints, hops: int) -> NDArray[np.bool_]:
    """From where all the nodes are under so many hops away by way of the largest hub."""
    hub, steps = np.diff(links.indptr).argmax(), pattern(links)
    to_hub, from_hub = (dijkstra(way, indices=hub, unweighted=True, limit=hops) for way in (steps.T, steps))
    return to_hub + from_hub[nodes].max(initial=0) < hops


def _in_full(links: sparse.csr_array, targets: Ints, work: Floats, hops: int, one: Wanted) -> Floats:
    """By lists of the targets' neighbourhoods or by bits, whichever is quicker."""
    field = Field(links, targets, hops)
    witnesses, found = field.witnesses(one.marked), np.zeros(len(targets))
    if LISTING_COST * work.sum() < field.size * len(witnesses) / BITS:
        return _listed(links, targets, work, hops, [one])[:, 0]
    for more in field.by_bits(witnesses, one.within):
        if (found := found + more).min() >= one.enough:
            break
    return found
