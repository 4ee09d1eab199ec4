import csv
import runpy
import subprocess
import sys

import pandas
import pytest

import axkit
from tests.support.export_cases import rules_on, write_tables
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


@pytest.mark.filterwarnings("ignore::axkit.errors.InputWarning")
@pytest.mark.parametrize(("separator", "amounts"), [(",", '"$1,234.50" $7'), (";", "1.234,5 7,25")])
def test_the_python_module_reads_own_tables_as_people_save_them(separator, amounts, tmp_path):
    nodes, links = write_tables(folder := tmp_path / "data")
    rules = rules_on(folder, ["sum(weight over senders)"])
    rules.export(tmp_path / "r.py")
    rows = [f"A1,A{at},".replace(",", separator) + amounts.split()[at % 2] for at in range(20)]
    links.write_text("\r\n".join(["\ufeffTransfers", separator.join(["From", "To", "Order"]), *rows, ""]))
    expected = in_axkit(rules, axkit.load_graph(folder))
    assert len(set(expected.values())) == 2
    output = subprocess.check_output([sys.executable, "-SE", tmp_path / "r.py", folder], text=True)
    rows = csv.DictReader(output.splitlines())
    assert {row["id"]: (row["class"] or None, row["rule"] or None) for row in rows} == expected
    links = [{"from": "A1", "to": f"A{at}", "order": 7 if at % 2 else 1234.5} for at in range(20)]
    records = pandas.read_csv(nodes, keep_default_na=False, na_values=[""]).to_dict("records")
    assert runpy.run_path(tmp_path / "r.py")["predict_tables"](records, links) == expected
