"""The memory that the kernels work in. They allocate none.

A *link* carries one message, or at a source one feature. A *row* holds the links into one node under one
convention; row ``convention * nodes + node``, with the features as the last convention. A *cell* is one step
at one node. A *state* gives each variable a range and each row a range for its number of links, and holds
bounds on every cell over all that those allow. A state whose ranges are single values is a *point*.
"""

from typing import Any, NamedTuple

import numpy as np

from axsolve.numerics.exact import Floats, Ints

ABSENT, FREE, PRESENT = range(3)
NONE = -1


def record(**fields: str) -> np.dtype:
    return np.dtype([(name, kind) for kind, names in fields.items() for name in names.split()], align=True)


LINK = record(
    f8="weight mass",  # its factor on the message, and what it adds to the degree
    i8="sender variable mirror status",  # mirror: the sender's link that is present whenever this one counts
)
ROW = record(
    i8="start stop least most "  # its links, and the range of their number
    "n_present n_free fewest amplest "  # a number of free links from fewest to amplest stays
    "seen_least seen_most",
    f8="votes mean spread blame wishes wished",  # see `blame`
    b1="changed",
)
VARIABLE = record(
    f8="low high seen_low seen_high "
    "value floor ceiling "  # at the input, and the ends of its range; those meet at its value if it is fixed
    "votes mean spread blame",
    i8="first last",  # its run of `State.uses`
)
CELL = record(
    f8="size top bulk extent blame",  # of its outputs: absolute terms, largest, absolute sum, summed ranges
    b1="changed open",  # open: it depends on something that is not settled
)
SETTINGS = record(
    f8="rounding required work",  # rounding * size bounds the error of any sum in a cell
    i8="n_nodes n_conventions prediction budget seen_budget n_frames n_gathers narrowed_nodes",
    b1="binary normalized fresh broken",  # fresh: compute all anew; broken: the bounds overflowed
)

# The tape of a linear bound; see `linear_bounds`.
FRAME = record(
    f8="sign constant floor "  # floor: its bound by intervals
    "root swing share",  # the scale it is sent with; its range over the counts; its weight in the whole
    i8="step node gather slot link first last count "  # its place; its gathers; the free links that stay
    "cases case",  # how many units it takes by cases, and a bit for each
    b1="scaled",
)
GATHER = record(f8="factor threshold", i8="step at start stop slot size count")  # its columns and its slots
SLOT = record(
    f8="term gap share most",  # its least part of the sum; what that gave away; its attention, and at most
    i8="frame rank",  # rank: its place among the free links by term
)


class State(NamedTuple):
    settings: Any  # one record
    steps: Any
    sources: Ints
    numbers: Floats
    counts: Ints  # per step: it is needed at the first so many nodes
    inputs: Floats  # a row of weights for each feature link; its last column bounds their absolute terms
    uses: Ints  # the rows that each variable has a link in
    variables: Any
    rows: Any
    links: Any
    order: Ints  # along `links`: a row's present links, then its free ones
    roots: Floats  # at ``row.start + row + c``: bounds on degree^(-1/2) when c free links stay
    scales: Floats  # rows x (any count, at least one free link) x 2: the same over all allowed counts
    cells: Any  # steps x nodes
    bounds: Floats  # (lower, upper) x nodes x columns
    scratch: Floats
    ranks: Ints  # more scratch


class Tape(NamedTuple):
    frames: Any
    gathers: Any
    slots: Any
    gaps: Floats  # frames x steps: what a relaxation gave away
    stored: Floats  # the multipliers of the gathers
    multipliers: Floats  # per column, in the frame at hand
    active: np.ndarray  # per step
    profile: Floats  # 2 x counts
