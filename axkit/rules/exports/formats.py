"""The export that a file's extension asks for."""

from axkit.data.tables.csv_files import write_table
from axkit.errors import InputError
from axkit.files import PathLike, as_path, write_text
from axkit.rules.exports import document, latex, python, table
from axkit.rules.exports.sql import query
from axkit.rules.language.classifier import Classifier
from axkit.rules.scoring.results import Score

FORMATS = (".json", ".csv", ".sql", ".py", ".sympy", ".tex")


def export(rules: Classifier, held_out: Score | None, path: PathLike, dialect: str | None = None) -> None:
    """See `RuleSet.export`."""
    suffix = as_path(path).suffix.lower()
    if dialect is not None and suffix != ".sql":
        raise InputError("only a .sql file has a dialect", path)
    match suffix:
        case ".json":
            write_text(path, document.source(rules, held_out))
        case ".csv":
            write_table(path, *table.header_and_rows(rules))
        case ".sql":
            write_text(path, query.source(rules, dialect))
        case ".py":
            write_text(path, python.source(rules))
        case ".sympy":
            from axkit.rules.exports import symbolic  # SymPy is slow to load

            write_text(path, symbolic.source(rules))
        case ".tex":
            write_text(path, latex.source(rules))
        case _:
            raise InputError(f"the extension chooses the format; expected one of {', '.join(FORMATS)}", path)
