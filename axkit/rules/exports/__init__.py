"""Rules in other formats, one file for each. Each has ``write(rules, path)``."""

from collections.abc import Collection
from importlib import import_module

from axkit.errors import InputError
from axkit.files import PathLike, as_path
from axkit.rules.quantities import Count, Near, Own
from axkit.rules.ruleset import RuleSet

FORMATS = {
    ".json": "document",
    ".csv": "table",
    ".sql": "sql",
    ".py": "python",
    ".sympy": "symbolic",
    ".tex": "latex",
}


def export(rules: RuleSet, path: PathLike) -> None:
    """See `RuleSet.export`."""
    if (suffix := as_path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"the extension chooses the format; expected one of {', '.join(FORMATS)}", path)
    import_module(f"axkit.rules.exports.{FORMATS[suffix]}").write(rules, path)


def check_runnable(rules: RuleSet, language: str, computes: Collection[type] = (Near, Own, Count)) -> None:
    """Refuse rules with quantities that an executable export cannot compute."""
    others = "export them as .json, .csv, .sympy or .tex"
    if rules.kind == "axsgc":
        cause = (
            f"{language} cannot carry axsgc rules, which need the model; {others}, or extract grounded rules"
        )
        raise InputError(cause, rules.source)
    if rules.header.noun != "node" or any(type(quantity) not in computes for quantity in rules.quantities):
        raise InputError(
            f"{language} cannot carry rules that classify {rules.header.noun}s; {others}", rules.source
        )
