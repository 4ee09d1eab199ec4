import csv
import json
import operator
import runpy
import subprocess
import sys
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
import sympy

import axkit
from axkit.data.tables.csv_files import read_table
from axkit.text import quoted
from tests.support.rule_cases import AWKWARD, EVERY_CASE, OWN, SAMPLES, random_dnf, random_graph, rules_from
from tests.support.rule_engines import ENGINES, in_axkit

NAMES = list(map(quoted, AWKWARD))
QUANTITIES = [
    *(f"near({name})" for name in NAMES),
    f"near({NAMES[0]} - {NAMES[1]} + 2 * {NAMES[2]})",
    f"near(({NAMES[0]} - 0.5) - 2 * ({NAMES[1]} + 1))",
    f"own({NAMES[3]} - {NAMES[4]})",
    *(f"count({NAMES[5]} {place})" for place in ("at hop 0", "at hop 1", "at hop 2", "within 2 hops")),
]
HEADERS = [
    "",
    "edges: directed\npropagation: loops fill, loop_weight 2\nhop_weights: 0.5, -1, 0, 2",
    "edges: directed\npropagation: loops none, reverse\nhop_weights: 0, 1",
    "features: binarized\npropagation: loops replace, unnormalized\nhop_weights: 0, 0.5",
    "hop_weights: 1",
]


def random_cards(rng, header=""):
    def points():
        return " + ".join(f"{rng.integers(1, 3)} * {name}" for name in rng.choice(NAMES, 2, replace=False))

    lines = [
        f"S{i} {name} scores {rng.integers(2) / 2} + near({points()})" for i, name in enumerate(NAMES[1:])
    ]
    return rules_from("\n".join([*lines, f"S9 {NAMES[0]} scores 1"]), "scorecard", AWKWARD, header)


def awkward_sets(seed, header=""):
    rng = np.random.default_rng(seed)
    options = {"classes": AWKWARD, "header": header, "thresholds": (0, 0.25, 0.5, 1)}
    return [
        *(random_dnf(rng, QUANTITIES, ordered=ordered, **options) for ordered in (False, True)),
        random_cards(rng, f"{header}\nlead: {seed % 2 / 2}"),
    ]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(len(HEADERS)))
def test_engines_agree_on_every_node_even_at_ties(engine, seed, tmp_path):
    graph = random_graph(seed, count=60, directed="directed" in HEADERS[seed], real=seed > 0)
    for rules in awkward_sets(seed, HEADERS[seed]):
        assert ENGINES[engine](rules, graph, tmp_path) == in_axkit(rules, graph)


@pytest.mark.parametrize("engine", ENGINES)
def test_engines_run_rules_with_no_condition(engine, tmp_path):
    rules, graph = rules_from('R1 "no" otherwise'), random_graph(0)
    assert set(ENGINES[engine](rules, graph, tmp_path).values()) == {("no", "R1")}


def test_sql_holds_no_line_break_or_control_character_of_a_name(tmp_path):
    random_cards(np.random.default_rng(0)).export(tmp_path / "r.sql")
    text = (tmp_path / "r.sql").read_text()
    assert "line\nbreak" not in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("header", "weight", "features", "message"),
    [
        ("weights: required", 1, [[1, 0], [0, 1]], "for weighted edges"),
        ("weights: none", 2, [[1, 0], [0, 1]], "for unweighted edges"),
        ("features: boolean", 1, [[2, 0], [0, 1]], "have other values"),
        ("features: real", 1, [[1, 0], [0, 1]], "all 0 or 1"),
        ("features: normalized", 1, [[1, 1], [0, 1]], "for row-normalised"),
        ("features: unnormalized", 1, [[0.5, 0.5], [0, 1]], "are row-normalised"),
    ],
)
def test_engines_check_the_contract(engine, header, weight, features, message, tmp_path):
    rules = rules_from('R1 "no" otherwise', header=header)
    with pytest.raises(Exception, match=message):
        ENGINES[engine](rules, axkit.Graph(weight * np.eye(2)[::-1], features), tmp_path)
    fitting = {"boolean": np.eye(2), "normalized": np.full((2, 2), 0.5)}.get(
        rules.header.features, 3 * np.eye(2)
    )
    assert len(ENGINES[engine](rules, axkit.Graph((3 - weight) * np.eye(2)[::-1], fitting), tmp_path)) == 2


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


def test_json_meets_its_schema_and_holds_all_that_running_needs(papers, model, tmp_path):
    schema = json.loads((files("axkit.rules.exports") / "rules.schema.json").read_text())
    for rules in [
        axkit.extract_rules(model, papers, "axsgc"),
        *awkward_sets(1),
        random_dnf(np.random.default_rng(3), OWN, ordered=True),
    ]:
        rules.export(tmp_path / "r.json")
        document = json.loads((tmp_path / "r.json").read_text())
        jsonschema.validate(document, schema)
        assert document["classes"] == list(rules.class_names)

    def holds(condition, row):
        value = sum(
            weight * row["abc".index(name)]
            for name, weight in document["quantities"][condition["quantity"]]["terms"]
        )
        return (operator.ge if ">" in condition["operator"] else operator.lt)(value, condition["cut"])

    for row, (name, _) in zip(
        EVERY_CASE.features.toarray(), in_axkit(rules, EVERY_CASE).values(), strict=True
    ):
        assert name == next(
            (r["class"] for r in document["rules"] if all(holds(c, row) for c in r["conditions"])), None
        )


def test_the_table_keeps_names_as_text(tmp_path):
    cards = random_cards(np.random.default_rng(0))
    cards.export(tmp_path / "r.csv")
    assert [name for _, (name,) in read_table(tmp_path / "r.csv", ["class"], wide=True)] == list(
        cards.to_frame()["class"]
    )
    assert set(cards.to_frame()["class"]) == set(AWKWARD)
    assert ",'=1+1," in (tmp_path / "r.csv").read_text()
    rules_from('R1 "yes" if near("x") > 1 and count("y" at hop 1)\nR2 "no" otherwise').export(
        tmp_path / "r.csv"
    )
    assert (tmp_path / "r.csv").read_text() == (
        'rule,class,quantity,operator,threshold\nR1,yes,"near(""x"")",>,1.0\n'
        'R1,yes,"count(""y"" at hop 1)",>=,1.0\nR2,no,,,\n'
    )


def test_latex_prints_names_and_runs_none(tmp_path):
    rules_from('class "50%"\nR1 if near("\\\\input{x}" - 2 * "a_b\\n") >= 0.5', classes=["50%"]).export(
        tmp_path / "r.tex"
    )
    assert (tmp_path / "r.tex").read_text().splitlines()[-4:-2] == [
        r"\item[] \texttt{50\symbol{37}} if",
        r"\item[{\texttt{R1}}] $\mathrm{near}(\texttt{\symbol{92}input\symbol{123}x\symbol{125}}"
        r" - 2\,\texttt{a\symbol{95}b\symbol{92}n}) \geq 0.5$",
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("r.sql", "SQL cannot carry axsgc"), ("r.py", "cannot carry axsgc"), ("r.xls", "expected one of")],
)
def test_a_format_that_cannot_carry_the_rules_says_so(name, message, tmp_path):
    with pytest.raises(axkit.InputError, match=message):
        axkit.load_rules(SAMPLES / "axsgc-v1.dnf").export(tmp_path / name)
    assert not list(tmp_path.iterdir())
