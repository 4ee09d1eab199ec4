import csv
import runpy
import subprocess
import sys

import pytest

import axkit
from tests.support.rule_cases import SAMPLES, rules_from
from tests.support.rule_engines import in_axkit


def test_the_python_module_reads_protected_cells(tmp_path):
    (tmp_path / "nodes.csv").write_text("ID,'=f\n'@a,1\n'-b,0\n")
    (tmp_path / "edges.csv").write_text("Source,Target\n'@a,'-b\n")
    rules_from('R1 "yes" if own("=f") > 0\nR2 "no" otherwise').export(tmp_path / "r.py")
    output = subprocess.check_output([sys.executable, "-SE", tmp_path / "r.py", tmp_path], text=True)
    assert output == "id,class,rule\n'@a,yes,R1\n'-b,no,R2\n"


def test_the_python_module_runs_on_a_folder_and_checks_the_contract(papers, tmp_path):
    rules = axkit.load_rules(SAMPLES / "scorecard-v1.dnf")
    rules.export(tmp_path / "r.py")
    output = subprocess.check_output(
        [sys.executable, "-SE", tmp_path / "r.py", SAMPLES / "papers"], text=True
    )
    rows = csv.DictReader(output.splitlines())
    assert {row["id"]: (row["class"] or None, row["rule"] or None) for row in rows} == in_axkit(rules, papers)
    with pytest.raises(ValueError, match="0/1 features"):
        runpy.run_path(tmp_path / "r.py")["predict"]({"p": {"gene": 0.5}}, [])
