"""The weighted quickselect behind a long step of the dual simplex method."""

from axsolve.numerics.compiled import leaf
from axsolve.numerics.exact import Floats, Ints


@leaf
def count_passed(order: Ints, count: int, steps: Floats, drops: Floats, slope: float, in_turn: bool) -> int:
    """By rising step, how many of ``order[:count]`` are passed before their drops use up the slope.

    Those are moved to the front, and the one that ends the slope comes next. Equal steps go to either side
    `in_turn`, or else by index: the order decides which of several equally good sets a method finds.
    """
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        order[middle], order[high - 1] = order[high - 1], order[middle]
        pivot, split, passed, turn = order[high - 1], low, 0.0, False
        step = steps[pivot]
        for at in range(low, high - 1):
            j = order[at]
            turn ^= steps[j] == step
            if steps[j] < step or (steps[j] == step and (turn if in_turn else j < pivot)):
                order[at], order[split] = order[split], j
                passed, split = passed + drops[j], split + 1
        order[split], order[high - 1] = pivot, order[split]
        if passed >= slope:
            high = split
        elif passed + drops[pivot] >= slope or (in_turn and split + 1 == high < count):
            return split
        else:
            slope, low = slope - passed - drops[pivot], split + 1
    return low
