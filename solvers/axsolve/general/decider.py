"""Deciding one set of fixed variables, within a limit on work.

Work is counted in multiplications, and depends only on the question. So without a deadline nothing depends on
the clock, and whatever one run proves, a later one proves again with no more work.
"""

from math import inf
from typing import NamedTuple, Protocol

import numpy as np

from axsolve.general.descent import restore, single_moves
from axsolve.general.fields import new_tape
from axsolve.general.search import BRANCH, PAUSED, PROGRESS, PROVED, REFUTED, screen, search
from axsolve.general.state import NONE, State
from axsolve.network.inputs import Intervals
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Mask

_SLICE = 5e7  # between two looks at the clock
_ATTACK_WORK = 3e6
_RESTORE_WORK = 5e7
_HALVINGS = 1000  # of counts and of continuous variables, on one path


class Outcome(NamedTuple):
    sufficient: bool | None
    bound: float  # on the lead over any rival
    #: If refuted, what each move of the witness is worth; if undecided, how much fixing each may help.
    scores: Floats
    point: (
        Floats | None
    )  # if refuted, the witness; else the worst one that an attack found, if any was needed


class Deciding(Protocol):
    """What explaining asks of a `Decider`, or of one that works another way."""

    intervals: Intervals
    required: float
    budget: int
    prediction: int

    @property
    def spent(self) -> float: ...

    @property
    def deletes(self) -> bool: ...

    def decide(
        self, fixed: Mask, work: float, deadline: float = inf, budget: int | None = None
    ) -> Outcome: ...

    def single_moves(self, start: Floats, chosen: Mask, work: float) -> tuple[Floats, Floats]: ...


class Decider:
    """A box, a point in it, and the memory to search them."""

    def __init__(self, box: State, point: State, intervals: Intervals) -> None:
        self.box, self.point, self.intervals = box, point, intervals
        self._tape, self._trail = new_tape(box), np.empty(len(intervals.value) + _HALVINGS, BRANCH)
        self._ends = np.minimum(*intervals[1:]), np.maximum(*intervals[1:])
        self._lows = np.zeros((box.steps["width"][-1], len(intervals.value)))
        self._counters = box.settings["work"], point.settings["work"]
        self.required, self.budget, self.prediction = box.settings[
            ["required", "budget", "prediction"]
        ].item()

    @property
    def spent(self) -> float:
        return float(self._counters[0][0] + self._counters[1][0])

    @property
    def deletes(self) -> bool:
        """Whether every variable is either there or gone."""
        return bool(self.box.settings["binary"][0] and self.intervals.value.all())

    def decide(self, fixed: Mask, work: float, deadline: float = inf, budget: int | None = None) -> Outcome:
        """Bounds and attacks, and then branching while the work and the time last."""
        states, variables = (self.box, self.point, self._tape), self.box.variables
        variables["floor"], variables["ceiling"] = (
            np.where(fixed, self.intervals.value, end) for end in self._ends
        )
        self.box.settings["budget"] = self.point.settings["budget"] = (
            self.budget if budget is None else budget
        )
        bounds, leads = np.empty((2, self.box.steps["width"][-1]))
        if (winner := screen(*states, bounds, leads, self._lows, _ATTACK_WORK)) != NONE:
            return self._refuted(winner, bounds.min())
        stop, scores = self.spent + work, np.zeros(len(fixed))
        worst = self._lows[leads.argmin()].copy() if leads.min() < inf else None
        order = np.argsort(leads, kind="stable")
        for rival in order[~(bounds[order] > self.required)].tolist():
            progress = np.zeros(1, PROGRESS)
            progress["least"] = progress["lowest"] = inf
            status = search(*states, rival, self._trail, progress, -inf)  # the root alone
            scores = np.nan_to_num(
                variables["blame"] + variables["votes"] * np.abs(variables["mean"] - self._places)
            )
            while status == PAUSED and self.spent < stop and now() < deadline:
                status = search(*states, rival, self._trail, progress, min(stop, self.spent + _SLICE))
            if status == REFUTED:
                return self._refuted(rival, bounds.min())
            if status != PROVED:
                return Outcome(None, bounds.min(), scores, worst)
            bounds[rival] = progress["least"].item()
        return Outcome(True, bounds.min(), scores, worst)

    @property
    def _places(self) -> Mask:
        """Each variable's place at the input, as the votes give it."""
        return self.intervals.value == self._ends[1]

    def _refuted(self, rival: int, bound: float) -> Outcome:
        restore(self.point, self._tape, rival, _RESTORE_WORK)
        witness = self.point.variables["low"].copy()
        worth = np.nan_to_num(self.point.variables["blame"]).clip(1e-30, 1e30)
        return Outcome(False, bound, np.where(witness == self.intervals.value, 0, worth), witness)

    def single_moves(self, start: Floats, chosen: Mask, work: float) -> tuple[Floats, Floats]:
        """The further end of each variable, and variables + 1 x classes leads; see `descent.single_moves`."""
        value, (low, high) = self.intervals.value, self._ends
        ends = np.where(chosen, np.where(high - value > value - low, high, low), start)
        leads = np.full((len(value) + 1, self._lows.shape[0]), inf)
        self.point.settings["budget"] = self.budget
        single_moves(self.point, self._tape, np.array(start), ends, leads, work)
        return ends, leads
