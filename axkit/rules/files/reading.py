"""Reading a rule file. It is parsed, never evaluated."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from axkit.data import encoding
from axkit.data.dataset import checked_names
from axkit.data.description import Description
from axkit.errors import InputError, placed, some, warn
from axkit.files import PathLike
from axkit.rules.files import tables
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Card, Condition, Rule, parse_quantity
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.header import FEATURES, FORMAT_VERSION, KINDS, MAX_HOPS, Header, Seen
from axkit.rules.language.quantities import Kept, Near
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.language.tokens import Tokens
from axkit.text import quoted
from axsolve.network.propagation import Propagation

T = TypeVar("T")
_HEADER_LINE = re.compile(r"\s*(\w+)\s*:(.*)", re.DOTALL)
_WEIGHTS = {"any": None, "required": True, "none": False}
_CONTINUES = re.compile(r"\s*(and\b|[-+])", re.IGNORECASE)


def parse_rules(text: str, path: PathLike | None = None) -> Classifier:
    """The rules in the text of a rule file."""
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if Tokens(line)]
    if not lines:
        raise InputError("there are no rules in it", path)
    with placed(path, lines[0][0]):
        _check_version(Tokens(lines[0][1]))
    settings: dict[str, Any] = {}
    statements: list[tuple[int, Tokens]] = []
    for number, line in lines[1:]:
        if (setting := _HEADER_LINE.fullmatch(line)) and not re.fullmatch(r"(?i)r\d+", setting[1]):
            with placed(path, number):
                _read_setting(setting[1].lower(), Tokens(setting[2]), settings)
        elif statements and _CONTINUES.match(line):
            statements[-1][1].extend(Tokens(line))
        else:
            statements.append((number, Tokens(line)))
    lead = settings.pop("lead", None)
    with placed(path):
        body = _Body(_header(settings))
    for number, tokens in statements:
        with placed(path, number):
            body.read(tokens, number)
    with placed(path):
        return body.finished(lead, path)


def _check_version(tokens: Tokens) -> None:
    if not (tokens.take("axkit") and tokens.take("rules")):
        raise InputError(f"a rule file starts with the line 'axkit rules {FORMAT_VERSION}'")
    if (version := tokens.number("the format version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"the format version is {version:g}, and this axkit reads up to {FORMAT_VERSION}")
    tokens.end()


def _listed(tokens: Tokens, read: Callable[[], T]) -> tuple[T, ...]:
    found = [read()]
    while tokens.take(","):
        found.append(read())
    return tuple(found)


def _classes(tokens: Tokens) -> tuple[str, ...]:
    names = _listed(tokens, lambda: tokens.name("a class"))
    return checked_names(names, len(names), "class names")


def _hop_weights(tokens: Tokens) -> tuple[float, ...]:
    if len(weights := _listed(tokens, tokens.number)) > MAX_HOPS + 1:
        raise InputError(f"there may be at most {MAX_HOPS:,} hops")
    return weights


def _propagation(tokens: Tokens) -> Propagation:
    def option() -> tuple[str, Any]:
        word = tokens.expect("loops", "loop_weight", "normalized", "unnormalized", "forward", "reverse")
        if word == "loops":
            return word, tokens.expect("add", "fill", "replace", "none")
        if word == "loop_weight":
            return word, tokens.number()
        return ("normalize", word == "normalized") if "normalized" in word else ("reverse", word == "reverse")

    return Propagation(**dict(_listed(tokens, option)))


def _not_negative(tokens: Tokens) -> float:
    if (value := tokens.number()) < 0:
        raise InputError(f"expected a number from 0, found {value:g}")
    return value


def _text(tokens: Tokens) -> str:
    return tokens.name("text")


def _column(tokens: Tokens) -> encoding.Column:
    name, kind = tokens.name("a column"), tokens.expect(*encoding.KINDS)
    fields: dict[str, Any] = {}
    while tokens.take(","):
        if (key := tokens.expect("low", "high", "fill", "of", "whole", "others", "missing")) == "of":
            while tokens.at("name"):
                fields["categories"] = (*fields.get("categories", ()), tokens.name("a category"))
        else:
            fields[key] = tokens.number() if key in ("low", "high", "fill") else True
    return encoding.Column(name, kind, **fields)


#: Each key of the header: the field it sets, and its reader.
_SETTINGS: dict[str, tuple[str, Callable[[Tokens], Any]]] = {
    "kind": ("kind", lambda tokens: tokens.expect(*KINDS)),
    "classes": ("class_names", _classes),
    "targets": ("noun", lambda tokens: tokens.expect("nodes", "graphs")[:-1]),
    "features": ("features", lambda tokens: tokens.expect(*FEATURES)),
    "columns": ("columns", lambda tokens: tokens.whole("the number of columns", 2**31)),
    "column": ("encoding", lambda tokens: encoding.Encoding((_column(tokens),))),
    "captions": ("captions", lambda tokens: _listed(tokens, lambda: (_text(tokens), _text(tokens)))),
    **{key: (key, partial(tables.read_table_line, key)) for key in tables.LINES},
    "edges": ("directed", lambda tokens: tokens.expect("undirected", "directed") == "directed"),
    "weights": ("weighted", lambda tokens: _WEIGHTS[tokens.expect(*_WEIGHTS)]),
    "propagation": ("propagation", _propagation),
    "hop_weights": ("hop_weights", _hop_weights),
    "seen": ("seen", lambda tokens: Seen(_text(tokens), _text(tokens))),
    **{key: (key, _not_negative) for key in ("margin", "lead")},
    **{
        key: (key, _text)
        for key in ("model", "imitates", "student_of", "caveat", "domain", "method", "fitted")
    },
}


def _read_setting(key: str, tokens: Tokens, settings: dict[str, Any]) -> None:
    if key not in _SETTINGS:
        raise InputError(f"unknown header key {key!r}; expected one of {', '.join(_SETTINGS)}")
    field, read = _SETTINGS[key]
    if field in settings and key != "column":
        raise InputError(f"'{key}' is given twice")
    value = read(tokens)
    if field in settings:
        value = encoding.Encoding(settings[field].columns + value.columns)
    settings[field] = value
    tokens.end()


def _header(settings: dict[str, Any]) -> Header:
    for key in ("kind", "classes"):
        if _SETTINGS[key][0] not in settings:
            raise InputError(f"the header has no '{key}:' line")
    if "fitted" in settings and "seen" not in settings:
        raise InputError(
            "the file is cut short: its last line, 'seen:', is missing; if you removed it, remove 'fitted:'"
        )
    if given := {field: value for key in tables.LINES for field, value in settings.pop(key, {}).items()}:
        settings["tables"] = Description(**given).layout()
    return Header(**settings)


class _Body:
    """The rules read so far."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.rules: dict[str, Any] = {}
        self.blocks: list[str] = []  # the classes whose formulas have begun
        self.closed = False  # whether one has ended in 'otherwise'

    def read(self, tokens: Tokens, line: int) -> None:
        if tokens.take("class"):
            if self.header.kind == "scorecard" or (self.rules and not self.blocks):
                raise InputError("a 'class' line cannot follow rules that name their own class")
            if (name := self._class(tokens)) in self.blocks:
                raise InputError(f"class {name!r} has a formula already; put its rules together")
            self.blocks.append(name)
            tokens.take(":")
            return tokens.end()
        if (id_ := tokens.word("a rule id such as R1, a 'class' line or 'key: value'")) in self.rules:
            raise InputError(f"the id {id_!r} is taken by line {self.rules[id_].line}")
        tokens.take(":")
        if self.blocks and tokens.at("name"):
            raise InputError("under a 'class' line, a rule does not name its class")
        name = self.blocks[-1] if self.blocks else self._class(tokens)
        verb = tokens.expect("if", "otherwise", "always", "scores")
        if (verb == "scores") != (self.header.kind == "scorecard"):
            raise InputError(f"the file mixes kinds: {self.header.kind} rules have no '{verb}'")
        if self.closed:
            raise InputError("under 'class' lines, 'otherwise' must be the last rule of the file")
        self.closed = verb == "otherwise" and bool(self.blocks)
        rule = (
            self._card(tokens, id_, name, line) if verb == "scores" else _rule(tokens, verb, id_, name, line)
        )
        self._check_quantities(rule)
        last = next(reversed(self.rules.values()), None)
        if isinstance(last, Rule) and not last.conditions and not self.blocks:
            warn(f"{id_} is never reached, as {last.id} always holds", line=line)
        self.rules[id_] = rule

    def _class(self, tokens: Tokens) -> str:
        if (name := tokens.name("a class")) not in self.header.class_names:
            raise InputError(f"unknown class {name!r}; the header lists {some(self.header.class_names, 8)}")
        return name

    def _card(self, tokens: Tokens, id_: str, name: str, line: int) -> Card:
        if any(card.class_name == name for card in self.rules.values()):
            raise InputError(f"class {name!r} has a card already")
        base = 0.0 if tokens.at("word") else tokens.number("a base score")
        points = parse_quantity(tokens) if tokens.at("word") or tokens.take("+") else Near(())
        if not isinstance(points, Near):
            raise InputError(f"the file mixes kinds: a card adds up near(), not {points.function}()")
        if points.facts:
            raise InputError(
                f"a card adds up features, such as {quoted(points.facts[0][0].features[0])}, and no facts"
            )
        tokens.end()
        return Card(id_, name, base, points, line)

    def _check_quantities(self, rule: Rule | Card) -> None:
        for quantity in rule.quantities:
            name = f"{quantity.function}()"
            if isinstance(rule, Rule) and quantity.kind != self.header.kind:
                raise InputError(
                    f"the file mixes kinds: {name} belongs in {quantity.kind} rules, not {self.header.kind}"
                )
            if isinstance(quantity, Kept) and (quantity.hop is None) != self.header.by_feature:
                needs = "no hop" if self.header.by_feature else 'a hop, as in kept("a" at hop 1)'
                raise InputError(f"in the domain {self.header.domain!r}, kept() takes {needs}")
            if quantity.noun != self.header.noun:
                raise InputError(f"{name} needs the header line 'targets: {quantity.noun}s'")

    def finished(self, lead: float | None, path: PathLike | None) -> Classifier:
        if not self.rules:
            raise InputError("there are no rules in it")
        if self.header.kind != "scorecard":
            if lead is not None:
                raise InputError(f"the file mixes kinds: {self.header.kind} rules have no 'lead'")
            return Dnf(self.header, list(self.rules.values()), path, ordered=not self.blocks)
        if len(self.rules) < 2:
            raise InputError("a scorecard needs cards for two classes or more")
        return Scorecard(self.header, list(self.rules.values()), path, lead=lead or 0.0)


def _rule(tokens: Tokens, verb: str, id_: str, name: str, line: int) -> Rule:
    conditions = [Condition.parse(tokens)] if verb == "if" else []
    while conditions and tokens.take("and"):
        conditions.append(Condition.parse(tokens))
    tokens.end("'and' or the end of the line" if conditions else "the end of the line")
    return Rule(id_, name, tuple(conditions), line)
