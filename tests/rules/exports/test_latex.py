from tests.support.rule_cases import rules_from


def test_latex_prints_names_and_runs_none(tmp_path):
    rules_from('class "50%"\nR1 if near("\\\\input{x}" - 2 * "a_b\\n") >= 0.5', classes=["50%"]).export(
        tmp_path / "r.tex"
    )
    assert (tmp_path / "r.tex").read_text().splitlines()[-4:-2] == [
        r"\item[] \texttt{50\symbol{37}} if",
        r"\item[{\texttt{R1}}] $\mathrm{near}(\texttt{\symbol{92}input\symbol{123}x\symbol{125}}"
        r" - 2\,\texttt{a\symbol{95}b\symbol{92}n}) \geq 0.5$",
    ]
