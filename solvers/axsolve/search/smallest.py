"""A smallest sufficient set of any problem, by implicit hitting sets.

A sufficient set touches what every counterexample moves. So if no k variables touch all those known, none
of k suffices; and a set that does touch them all either suffices or yields another counterexample (Ignatiev,
Previti, Liffiton and Marques-Silva, CP 2015).
"""

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Minisat22

from axsolve.numerics.clock import now
from axsolve.problem import Found, Problem

_CONFLICTS = 2000  # between two looks at the clock
_MAX_CLAUSES = 2_000_000  # in the counter, which has about one for each variable and each allowed size


def smallest(problem: Problem, known: Found, deadline: float) -> Found:
    """A smallest set if that is found in time, and else the `known` one with a proved lower bound."""
    size, bound, count = int(known.fixed.sum()), int(known.lower_bound), problem.n_variables
    if bound >= size or 4 * count * size > _MAX_CLAUSES:
        return known._replace(finished=bound >= size)
    with (
        ITotalizer(list(range(1, count + 1)), size, count) as counter,
        Minisat22(counter.cnf.clauses) as solver,
    ):
        while bound < size and now() < deadline:
            solver.conf_budget(_CONFLICTS)
            if not (satisfiable := solver.solve_limited([-counter.rhs[bound]])):
                bound += satisfiable is False
                continue
            fixed = np.array(solver.get_model()[:count]) > 0
            sufficient, _, witness = problem.check(fixed, deadline)
            if sufficient:
                return Found(fixed, True, bound)
            if witness is None:
                break
            solver.add_clause((np.flatnonzero(witness != problem.intervals.value) + 1).tolist())
    return known._replace(minimal=bound >= size or known.minimal, lower_bound=bound, finished=bound >= size)
