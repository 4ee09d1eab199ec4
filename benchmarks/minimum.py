"""Smallest explanations against scipy's MILP solver, and the gap left in the boolean domain.

python benchmarks/minimum.py [present | boolean]
"""

import sys
import time

import numpy as np
from common import load, print_table
from scipy.optimize import Bounds, LinearConstraint, milp

import axkit
from axkit.problems.posing import pose

NAMES = ("Cora", "CiteSeer")


def cpu_timed(function):
    """The result, and the seconds that all threads spent on it."""
    start = time.process_time()
    return function(), time.process_time() - start


def milp_size(system):
    """The optimum and the solver's time. Building the system and checking the answer are not timed."""
    fixed = system.loss.any(axis=0)
    if not fixed.any():
        return 0, 0.0
    loss = system.loss[:, fixed]
    covers = LinearConstraint(loss, loss.sum(axis=1) - system.slack)
    options = {"integrality": 1, "bounds": Bounds(0, 1), "options": {"presolve": False}}
    result, seconds = cpu_timed(lambda: milp(np.ones(loss.shape[1]), constraints=covers, **options))
    fixed[fixed] = result.x > 0.5
    return (fixed.sum() if system.check(fixed).sufficient else -1), seconds


def smallest(name, domain):
    graph = load(name)
    model = axkit.SGC.fit(graph, hops=2)
    axkit.explain(model, graph, range(50), domain=domain, minimum=True)  # compile
    model = model.replace()  # forget the setting, so that it is timed
    found, seconds = cpu_timed(lambda: axkit.explain(model, graph, domain=domain, minimum=True))
    greedy = axkit.explain(model, graph, domain=domain).sizes.mean()
    return pose(model, graph, domain), found, seconds, greedy


def present_row(name):
    setting, found, seconds, greedy = smallest(name, "present")
    optimum, times = np.transpose([milp_size(setting.problem(target)[0]) for target in found.targets])
    return (
        name,
        f"{np.mean(found.sizes == found.lower_bounds):.2%}",
        f"{np.sum(found.sizes == optimum):,} of {len(found):,}",
        f"{found.sizes.mean():.2f}",
        f"{greedy:.2f}",
        f"{seconds:.2f}",
        f"{times.sum():.1f}",
        f"{times.sum() / seconds:.0f}x",
    )


def boolean_row(name):
    _, found, seconds, greedy = smallest(name, "boolean")
    sizes, bounds = found.sizes, found.lower_bounds
    return (
        name,
        f"{sizes.mean():,.2f}",
        f"{bounds.mean():,.2f}",
        f"{sizes.mean() / bounds.mean() - 1:.4%}",
        np.max(sizes - bounds),
        f"{np.mean(sizes == bounds):.1%}",
        f"{greedy:,.0f}",
        f"{seconds:.0f}",
    )


if __name__ == "__main__":
    domains = sys.argv[1:] or ["present", "boolean"]
    if "present" in domains:
        header = [
            "present",
            "proved",
            "equal to milp",
            "mean size",
            "greedy",
            "CPU s",
            "milp CPU s",
            "faster",
        ]
        print_table(header, map(present_row, NAMES))
    if "boolean" in domains:
        header = ["boolean", "mean size", "mean bound", "above", "widest gap", "proved", "greedy", "CPU s"]
        print_table(header, map(boolean_row, NAMES))
