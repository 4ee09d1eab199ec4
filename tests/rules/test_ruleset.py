import subprocess
import sys

import pytest

import axkit
from tests.support.rule_cases import SAMPLES, rules_from


@pytest.mark.parametrize("method", ["simplified", "as_ordered", "overlaps", "gap"])
def test_logic_on_a_scorecard_is_refused(method):
    with pytest.raises(axkit.InputError, match="scorecard"):
        getattr(rules_from('S1 "yes" scores 1\nS2 "no" scores 0', "scorecard"), method)()


def test_stored_rules_run_without_heavy_libraries():
    program = (
        "import sys, axkit; axkit.load_rules(sys.argv[1]).predict(axkit.load_graph(sys.argv[2]));"
        "sys.exit(sorted({'numba', 'torch', 'sympy', 'matplotlib'} & set(sys.modules)) or None)"
    )
    subprocess.run(
        [sys.executable, "-c", program, SAMPLES / "grounded-ordered-v1.dnf", SAMPLES / "papers"], check=True
    )
