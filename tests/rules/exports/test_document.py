import json
import operator
from importlib.resources import files

import jsonschema
import numpy as np

import axkit
from tests.support.export_cases import awkward_sets
from tests.support.rule_cases import EVERY_CASE, OWN, random_dnf
from tests.support.rule_engines import in_axkit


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
