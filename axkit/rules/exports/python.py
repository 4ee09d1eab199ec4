"""A stand-alone Python module: runtime.py in this folder, with the rules filled in as literals."""

from collections.abc import Iterable
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from axkit.errors import placed
from axkit.rules.exports.runnable import check_runnable, columns_read, tables_of
from axkit.rules.exports.substructures import flattened, names_types
from axkit.rules.files.tables import TABLE_FIELDS
from axkit.rules.files.writing import preamble
from axkit.rules.language.aggregates import Aggregate, Tally
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.quantities import Count
from axkit.rules.language.scorecard import Scorecard

_RULES = "# The rules.\n", "# The end of the rules.\n"
_READER = "# The reader.\n", "# The end of the reader.\n"
_TABLES_USAGE = """
    rules.predict_tables(node_rows, edge_rows)    # the same from the tables in TABLES; a row is a dict

`features` maps"""
_TABLES_IMPORTS = """from collections import Counter
from datetime import UTC, datetime, timedelta
from unicodedata import normalize"""


def _around(file: str, marks: tuple[str, str]) -> tuple[str, str, str]:
    """The source of a file in this folder: before, between and after two marks."""
    before, _, rest = (files("axkit.rules.exports") / file).read_text(encoding="utf-8").partition(marks[0])
    between, _, after = rest.partition(marks[1])
    return before, between, after


def _listed(name: str, items: Iterable[Any], shape: str) -> str:
    rows = "".join(f"\n    {item!r}," for item in items)
    return f"{name} = [  # {shape}{rows}\n]" if rows else f"{name} = []"


def _arguments(quantity: Any) -> Any:
    if isinstance(quantity, Count):
        return quantity.feature, quantity.distances[0], quantity.hop
    facts = tuple((fact.features, fact.above, fact.cut, weight) for fact, weight in quantity.facts)
    gathered = (quantity.over, quantity.by_weight) if isinstance(quantity, Aggregate) else ()
    return quantity.terms, quantity.constant, facts, *gathered


def _function(quantity: Any) -> str:
    return "tally" if isinstance(quantity, Tally) else quantity.function


def _for_graphs(rules: Classifier) -> str:
    patterns = flattened(rules)
    number = {subtree: at for at, subtree in enumerate(patterns)}
    conjunctions = [
        (r.id, r.class_name, [(number[c.quantity.subtree], c.above, c.cut) for c in r.conditions])
        for r in rules
    ]
    shape = "(type, number of neighbours or None, {earlier substructure: neighbours that are its root})"
    lines = [
        *preamble(rules, "#"),
        f"DIRECTED = {rules.header.directed}",
        f"NAMED = {names_types(rules)}",
        _listed("SUBSTRUCTURES", map(tuple, patterns.values()), shape),
        _listed(
            "RULES", conjunctions, "(id, class, [(substructure, whether it must reach the cut, cut), ...])"
        ),
    ]
    head, _, tail = _around("runtime_graphs.py", _RULES)
    return head + "\n".join(lines) + "\n" + tail


def source(rules: Classifier) -> str:
    check_runnable(rules, "a Python module")
    if rules.header.noun == "graph":
        return _for_graphs(rules)
    header, index = rules.header, rules.quantities
    contract = {key: getattr(header, key) for key in ("features", "directed", "weighted", "hop_weights")}
    conjunctions, cards, lead = [], [], 0.0
    if isinstance(rules, Scorecard):
        cards = [(card.id, card.class_name, card.base, index[card.points]) for card in rules]
        lead = rules.lead
    else:
        conjunctions = [
            (r.id, r.class_name, [(index[c.quantity], c.above, c.cut) for c in r.conditions]) for r in rules
        ]
    lines = [
        *preamble(rules, "#"),
        f"CONTRACT = {contract | asdict(header.propagation)!r}",
        _listed("QUANTITIES", ((_function(q), _arguments(q)) for q in index), "(function, arguments)"),
        _listed("RULES", conjunctions, "(id, class, [(quantity, whether it must reach the cut, cut), ...])"),
        _listed("CARDS", cards, "(id, class, base, quantity)"),
        f"LEAD = {lead!r}",
        f"CAVEAT = {header.caveat or ''!r}",
    ]
    head, _, tail = _around("runtime.py", _RULES)
    if header.encoding:
        with placed(rules.source):
            columns = [(one.name, one.kind, one.fill, one.spellings) for one in columns_read(rules)]
        tables = {key: value for key, value in asdict(tables_of(header)).items() if key in TABLE_FIELDS}
        fields = "(name, kind, value if missing, other spellings of its categories)"
        lines += [f"TABLES = {tables!r}", _listed("COLUMNS", columns, fields)]
        head = head.replace("\n\n`features` maps", _TABLES_USAGE)
        head = head.replace("from collections import defaultdict", _TABLES_IMPORTS)
        reader = _around("runtime_tables.py", _READER)[1]
        tail = tail.partition(_READER[0])[0] + reader + tail.partition(_READER[1])[2].lstrip("\n")
    return head + "\n".join(lines) + "\n" + tail
