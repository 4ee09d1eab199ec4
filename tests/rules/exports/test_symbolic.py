import runpy

import numpy as np
import sympy

from tests.support.export_cases import awkward_sets
from tests.support.rule_cases import EVERY_CASE, OWN, random_dnf, rules_from


def test_sympy_formulas_are_true_where_the_rules_give_the_class(tmp_path):
    rng = np.random.default_rng(0)
    cards = 'S1 "yes" scores near("a" - "b")\nS2 "no" scores 0.5\nS3 "maybe" scores -1 + near(2 * "c")'
    sets = [random_dnf(rng, OWN, ordered=seed % 2) for seed in range(6)] + [
        rules_from(cards, "scorecard", ("yes", "no", "maybe"), f"hop_weights: 1\nlead: {lead}")
        for lead in (0, 0.5)
    ]
    for rules in sets:
        rules.export(tmp_path / "r.sympy")
        formulas = runpy.run_path(tmp_path / "r.sympy")["FORMULAS"]
        symbols = [
            sympy.Symbol(f'{"near" if rules.kind == "scorecard" else "own"}("{name}")') for name in "abc"
        ]
        for label, formula in enumerate(formulas.values()):
            holds = sympy.lambdify(symbols, formula, "math", dummify=True)
            expected = (rules.predict(EVERY_CASE) == label).tolist()
            assert [holds(*row) for row in EVERY_CASE.features.toarray()] == expected


def test_names_survive_sympy(tmp_path):
    for rules in awkward_sets(0):
        rules.export(tmp_path / "r.sympy")
        assert runpy.run_path(tmp_path / "r.sympy")["FORMULAS"] == rules.to_sympy()
