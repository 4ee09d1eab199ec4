"""The judgement on one set, which verifying, auditing and pages share."""

from dataclasses import replace

import numpy as np

from axkit.arrays import Ints
from axkit.explanations.records.verdicts import Judgement
from axkit.problems.arguments import QUERY_SECONDS
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axsolve.numerics.clock import NO_SEARCH, deadline_after, now


def judge(
    setting: Setting, target: int, members: Ints, seconds: float | None
) -> tuple[Judgement, Witness | None]:
    """Whether one set suffices and is minimal, from the target's problem in full."""
    problem, variables = setting.problem(target)
    fixed, idle = variables.locate(members)
    deadline = deadline_after(seconds)
    sufficient, worst_margin, values = problem.check(fixed, deadline)
    minimal = sufficient and not idle and problem.minimal(fixed, deadline)
    witness = None if values is None else setting.witness(problem, variables, problem.spared(values))
    witness = witness and replace(witness, claim=variables[fixed])
    return Judgement(int(fixed.sum()) + idle, worst_margin, sufficient, minimal), witness


def needed_of(setting: Setting, target: int, members: Ints) -> Ints:
    """The members of a sufficient set without which a counterexample is found, sorted."""
    problem, variables = setting.problem(target)
    fixed, _ = variables.locate(members)
    problem.minimal(fixed)  # for the counterexamples that it meets
    needed = problem.needed(fixed).copy()
    deadline = deadline_after(QUERY_SECONDS)
    for member in np.flatnonzero(fixed & ~needed):
        if now() > deadline:
            break
        rest = fixed & (np.arange(len(fixed)) != member)
        needed[member] = problem.check(rest, NO_SEARCH).sufficient is False
    return np.unique(variables.rows[needed], axis=0)
