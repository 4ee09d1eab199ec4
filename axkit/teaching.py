"""Rules from any teacher. A torch module is dealt with here, as `axkit.rules` imports no torch."""

from functools import wraps
from typing import Any

from axkit.errors import InputError
from axkit.rules import extraction
from axkit.rules.ruleset import RuleSet


@wraps(extraction.extract_rules)
def extract_rules(model: Any, graph: Any, *others: Any, name: str | None = None, **options: Any) -> RuleSet:
    if hasattr(model, "state_dict"):
        from axkit.pyg.calling import module_scores
        from axkit.pyg.running import model_of

        name = name or f"the torch module {type(model).__name__}"
        try:
            model = model_of(model, graph)
            if model.kind == "opaque":  # its caveat is about proofs, and rules are measured anyway
                model.notes.clear()
        except InputError:  # it runs on no other input, or not at all
            model = module_scores(model, graph)
    return extraction.extract_rules(model, graph, *others, name=name, **options)
