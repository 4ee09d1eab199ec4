"""A set of variables that someone claims is sufficient."""

from typing import NamedTuple

import numpy as np

from axkit.arrays import Floats, Ints


class Claim(NamedTuple):
    """A ranking of variables, the best first. The first `size` of them are the claimed set."""

    ranking: Ints
    size: int
    of_mask: bool = False

    @classmethod
    def scored(cls, rows: Ints, scores: Floats) -> "Claim":
        """Rows that score above 0 are in the set; those at 0 are not ranked. Ties keep their order."""
        order = np.argsort(-scores, kind="stable")
        return cls(rows[order[scores[order] != 0]], int(np.sum(scores > 0)))

    @property
    def members(self) -> Ints:
        return self.ranking[: self.size]
