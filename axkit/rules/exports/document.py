"""JSON, as rules.schema.json in this folder describes it."""

import json
from dataclasses import asdict, fields
from typing import Any

from axkit.files import PathLike, write_text
from axkit.rules.conditions import Card, Rule
from axkit.rules.header import FORMAT_VERSION
from axkit.rules.quantities import Quantity
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard


def _quantity(quantity: Any) -> dict[str, Any]:
    return {
        "text": str(quantity),
        "function": quantity.function,
        **{each.name: getattr(quantity, each.name) for each in fields(quantity)},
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


def to_document(rules: RuleSet) -> dict[str, Any]:
    """The rules as JSON values."""
    header, score = rules.header, rules.held_out
    index = {quantity: position for position, quantity in enumerate(rules.quantities)}
    return {
        "format": "axkit rules",
        "version": FORMAT_VERSION,
        "kind": rules.kind,
        "ordered": rules.ordered,
        "classes": rules.class_names,
        "contract": {
            "targets": f"{header.noun}s",
            "features": header.features,
            "columns": header.columns,
            "directed": header.directed,
            "weighted": header.weighted,
            "propagation": asdict(header.propagation),
            "hop_weights": header.hop_weights,
        },
        "origin": {
            key: getattr(header, key)
            for key in ("model", "student_of", "domain", "margin", "method", "fitted", "caveat")
        },
        "quantities": list(map(_quantity, index)),
        "rules": [_rule(rule, index) for rule in rules],
        **({"lead": rules.lead} if isinstance(rules, Scorecard) else {}),
        **({"held_out": score.as_dict()} if score else {}),
    }


def write(rules: RuleSet, path: PathLike) -> None:
    write_text(path, json.dumps(to_document(rules), indent=1) + "\n")
