"""JSON, as rules.schema.json in this folder describes it."""

import json
from dataclasses import asdict, fields
from typing import Any

from axkit.rules.exports.runnable import tables_of
from axkit.rules.files.tables import TABLE_FIELDS
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Card, Rule
from axkit.rules.language.header import FORMAT_VERSION, Header
from axkit.rules.language.quantities import Quantity
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.scoring.results import Score


def _quantity(quantity: Any) -> dict[str, Any]:
    own = {each.name: getattr(quantity, each.name) for each in fields(quantity)}
    if "subtree" in own:
        own["subtree"] = asdict(quantity.subtree)
    if "facts" in own:
        own["facts"] = [
            asdict(fact) | {"features": fact.features, "above": fact.above, "cut": fact.cut, "weight": weight}
            for fact, weight in quantity.facts
        ]
    return {"text": str(quantity), "function": quantity.function, **own}


def _tables(header: Header) -> dict[str, Any]:
    """How a user's own tables are read, if the rules are for such."""
    if not header.encoding:
        return {}
    tables = tables_of(header)
    return {
        "tables": {key: getattr(tables, key) for key in TABLE_FIELDS},
        "encoding": header.encoding.as_json(),
    }


def _rule(rule: Rule | Card, index: dict[Quantity, int]) -> dict[str, Any]:
    start = {"id": rule.id, "class": rule.class_name}
    if isinstance(rule, Card):
        return start | {"base": rule.base, "quantity": index[rule.points]}
    conditions = [
        {"quantity": index[c.quantity], "operator": c.operator, "threshold": c.threshold, "cut": c.cut}
        for c in rule.conditions
    ]
    return start | {"conditions": conditions}


def source(rules: Classifier, score: Score | None) -> str:
    header, index = rules.header, rules.quantities
    document = {
        "format": "axkit rules",
        "version": FORMAT_VERSION,
        "kind": rules.header.kind,
        "ordered": rules.ordered,
        "classes": rules.header.class_names,
        "contract": {
            "targets": f"{header.noun}s",
            "features": header.features,
            "columns": header.columns,
            "directed": header.directed,
            "weighted": header.weighted,
            "propagation": asdict(header.propagation),
            "hop_weights": header.hop_weights,
            **_tables(header),
        },
        "origin": {
            key: getattr(header, key)
            for key in ("model", "imitates", "student_of", "domain", "margin", "method", "fitted", "caveat")
        },
        "quantities": list(map(_quantity, index)),
        "rules": [_rule(rule, index) for rule in rules],
        **({"lead": rules.lead} if isinstance(rules, Scorecard) else {}),
        **({"held_out": score.as_dict()} if score else {}),
    }
    return json.dumps(document, indent=1) + "\n"
