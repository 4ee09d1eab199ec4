"""The judgement on one set, which verifying, auditing and pages share."""

from axkit.arrays import Ints
from axkit.explanations.records.verdicts import Judgement
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axsolve.numerics.clock import deadline_after


def judge(
    setting: Setting, target: int, members: Ints, seconds: float | None
) -> tuple[Judgement, Witness | None]:
    """Whether one set suffices and is minimal, from the target's problem in full."""
    problem, variables = setting.problem(target)
    fixed, idle = variables.locate(members)
    deadline = deadline_after(seconds)
    sufficient, worst_margin, values = problem.check(fixed, deadline)
    minimal = sufficient and not idle and problem.minimal(fixed, deadline)
    witness = None if values is None else setting.witness(problem, variables, values)
    return Judgement(int(fixed.sum()) + idle, worst_margin, sufficient, minimal), witness
