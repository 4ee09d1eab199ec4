"""Which rules the SQL and Python exports can run."""

from axkit.errors import InputError
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.quantities import Count, Near, Own


def check_runnable(rules: Classifier, language: str) -> None:
    """Refuse rules with quantities that an executable export cannot compute."""
    others = "export them as .json, .csv, .sympy or .tex"
    if rules.header.kind == "axsgc":
        cause = (
            f"{language} cannot carry axsgc rules, which need the model; {others}, or extract grounded rules"
        )
        raise InputError(cause, rules.source)
    if rules.header.noun != "node" or {type(quantity) for quantity in rules.quantities} - {Near, Own, Count}:
        raise InputError(
            f"{language} cannot carry rules that classify {rules.header.noun}s; {others}", rules.source
        )
