"""Which rules the SQL and Python exports can run, and what they read."""

from axkit.data.description import Description
from axkit.data.encoding import Column
from axkit.errors import InputError, guess
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count, WeightedSum
from axkit.rules.language.substructures import Nodes


def check_runnable(rules: Classifier, language: str) -> None:
    """Refuse rules with quantities that an executable export cannot compute."""
    others = "export them as .json, .csv, .sympy or .tex"
    if rules.header.kind == "axsgc":
        cause = (
            f"{language} cannot carry axsgc rules, which need the model; {others}, or extract grounded rules"
        )
        raise InputError(cause, rules.source)
    if not all(isinstance(one, WeightedSum | Count | Nodes) for one in rules.quantities):
        raise InputError(f"{language} cannot compute every quantity of these rules; {others}", rules.source)


def tables_of(header: Header) -> Description:
    """Where the exports find the tables that an encoding reads."""
    return header.tables or Description(weight="weight" if header.weighted else "").layout()


def columns_read(rules: Classifier) -> list[Column]:
    """The columns of the encoding that the rules speak of."""
    columns = rules.header.encoding.columns if rules.header.encoding else ()
    known = [name for column in columns for name in column.feature_names]
    used = {name for quantity in rules.quantities for name in quantity.features}
    if unknown := used.difference(known):
        cause = f"unknown feature {min(unknown)!r}: no 'column:' line gives it{guess(min(unknown), known)}"
        raise InputError(cause)
    return [column for column in columns if used.intersection(column.feature_names)]
