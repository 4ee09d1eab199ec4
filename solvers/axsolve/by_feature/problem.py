"""One target's problem over whole features, for any solver of pairs."""

from math import inf

import numpy as np

from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.problem import Found, Problem
from axsolve.search.groups import GroupedProblem, over_groups


class FeatureProblem(GroupedProblem[Problem]):
    """Each of `features` is the group of its `pairs`. A witness has a value for every pair."""

    def __init__(self, base: Problem, pairs: Ints, slack: Floats) -> None:
        self.pairs = pairs
        self.features, groups = np.unique(pairs[:, 1], return_inverse=True)
        super().__init__(base, groups, slack)
        self.choices = over_groups(base, groups, slack)  # with the best searches of the base's form

    def needed(self, fixed: Mask) -> Mask:
        return self.choices.needed(fixed)

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        return self.choices.minimal(fixed, deadline)

    def spared(self, witness: Floats) -> Floats:
        return self.base.spared(witness)

    def explain(self, deadline: float = inf) -> Found:
        return self.choices.explain(deadline)
