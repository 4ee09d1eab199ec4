"""The rule set that users hold: a thin face over its classifier, and what measures, writes and shows it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from axkit.arrays import Ints
from axkit.data.given import as_graph
from axkit.errors import InputError, warn
from axkit.files import PathLike, read_text, write_text
from axkit.models.answers import LABELS, as_teacher
from axkit.models.base import Model
from axkit.rules import logic
from axkit.rules.as_model import ScorecardModel
from axkit.rules.difference import Difference, difference
from axkit.rules.exports.formats import FORMATS, export
from axkit.rules.exports.table import header_and_rows
from axkit.rules.files.reading import parse_rules
from axkit.rules.files.writing import file_text
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Condition
from axkit.rules.language.dnf import Dnf
from axkit.rules.scoring.results import Score
from axkit.rules.scoring.trial import Trial


class RuleSet:
    """Rules that classify the targets of a data set. Iterating gives the rules in the order of the file."""

    def __init__(self, classifier: Classifier, trial: Trial | None = None) -> None:
        self.classifier, self.header, self.rules = classifier, classifier.header, tuple(classifier)
        self.kind, self.class_names = self.header.kind, self.header.class_names
        self.ordered, self.size, self.summary = classifier.ordered, classifier.size, classifier.summary
        self.trial = trial  # the held-out targets of the extraction that made these rules

    @cached_property
    def held_out(self) -> Score | None:
        """The score on the targets that extraction set aside. Loaded rules have none; use `score`."""
        return None if self.trial is None else self.trial.score(self.classifier)

    def predict(self, graph: Any, model: Model | None = None) -> Ints:
        """Indices into `class_names`, and -1 where no rule fires. Only axsgc rules need the model."""
        return self.classifier.predict(self.classifier.evaluator(as_graph(graph), model))

    def score(self, graph: Any, model: Any = None, *, nodes: Any = None) -> Score:
        """Measure the rules against the labels, and against a model or its predictions if they are given.

        By default on the targets that neither fitting nor tuning saw.
        """
        graph = as_graph(graph)
        teacher = None if model is None else as_teacher(model, graph)
        return Trial(self.classifier, graph, teacher, nodes).score(self.classifier)

    def as_model(self) -> Model:
        """A scorecard as a model that gives its class on every input, for `explain`, `verify` and `certify`.

        Nothing that is proved of it is proved of the model that the scorecard imitates.
        """
        header = self.header
        teacher = None if header.imitates == LABELS else header.imitates
        if header.model not in (None, getattr(self.classifier, "fingerprint", None)):
            teacher = teacher or f"model {header.model}"
        header = replace(header, student_of=header.student_of or teacher)
        return ScorecardModel(replace(self.classifier, header=header))

    def _dnf(self, refusal: str = "only DNF rules can be compared by logic, and this is a scorecard") -> Dnf:
        if not isinstance(self.classifier, Dnf):
            raise InputError(refusal, self.classifier.source)
        return self.classifier

    def simplified(self) -> "RuleSet":
        """The same function without subsumed rules and redundant conditions, proved by a SAT solver."""
        dnf = self._dnf("only DNF rules can be simplified, and this is a scorecard")
        return RuleSet(logic.simplified(dnf), self.trial)

    def as_ordered(self) -> "RuleSet":
        """The same function as a first-match list, without the conditions that earlier rules settle."""
        dnf = self._dnf("a scorecard has no ordered form: the highest score wins")
        return RuleSet(logic.as_ordered(dnf), self.trial)

    def overlaps(self) -> list[tuple[str, str]]:
        """The ids of rules of different classes that can fire together, judged by their predicates alone."""
        dnf = self._dnf()
        return [] if self.ordered else logic.overlaps(dnf.rules[: len(dnf) - dnf.has_otherwise])

    def gap(self) -> tuple[Condition, ...] | None:
        """Conditions under which no rule fires, or None if some rule always does."""
        return logic.gap(self._dnf().rules)

    def diff(self, other: "RuleSet", graph: Any = None, model: Model | None = None) -> Difference:
        """Prove two DNF rule sets equivalent over their predicates, or show where they differ."""
        return difference(self._dnf(), checked_rules(other)._dnf(), as_graph(graph), model)

    def text(self, *, ordered: bool = False) -> str:
        """The rule file; with `ordered`, as a first-match list."""
        return self.as_ordered().text() if ordered else file_text(self.classifier, self.held_out)

    def save(self, path: PathLike, *, ordered: bool = False) -> None:
        """Write the rule file, which `axkit.load_rules` reads."""
        write_text(path, self.text(ordered=ordered))
        if (suffix := Path(path).suffix.lower()) in FORMATS:
            warn(f"this is a .dnf file despite its name; export writes {suffix}", path)

    def export(self, path: PathLike, *, dialect: str | None = None) -> None:
        """Write the rules in the format that the extension names: .json, .csv, .sql, .py, .sympy or .tex.

        SQL runs in SQLite, DuckDB and PostgreSQL. `dialect` names one of those, or "mysql", "spark",
        "bigquery" or "snowflake".
        """
        export(self.classifier, self.held_out, path, dialect)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each condition or term."""
        import pandas

        header, rows = header_and_rows(self.classifier)
        return pandas.DataFrame(rows, columns=header)

    def to_sympy(self) -> dict[str, Any]:
        """For each class, a SymPy expression that is true where the rules give that class."""
        from axkit.rules.exports.symbolic import to_sympy

        return to_sympy(self.classifier)

    def _repr_html_(self) -> str | None:
        try:
            from axkit.drawing.page import Report
            from axkit.rules.html import rules_section
        except InputError:  # without the report extra, a notebook shows the repr
            return None
        data = self.trial and self.trial.evaluator.data
        return Report("Rules", [rules_section(self.classifier, self.held_out, data)])._repr_html_()

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rules)

    def __str__(self) -> str:
        score = self.held_out
        return "\n".join(filter(None, [self.summary, self.header.caveat])) if score is None else str(score)

    def __repr__(self) -> str:
        score = self.held_out
        fidelity = ""
        if score is not None and not score.is_trivial:
            fidelity = f", held-out fidelity {score.fidelity:.1%}"
            if score.raw_fidelity is not None:
                fidelity += f" on AXp predicates and {score.raw_fidelity:.1%} on raw data"
            fidelity += f" (majority class {score.majority:.1%})"
        doubts = " ".join(score.doubts if score else [self.header.caveat or ""])
        student = ", of a student" * bool(self.header.student_of)
        return f"<{self.summary}{fidelity}{student}{f'. {doubts}' * bool(doubts)}>"


def load_rules(path: PathLike) -> RuleSet:
    """Read a .dnf file, written by `RuleSet.save` or by hand."""
    return RuleSet(parse_rules(read_text(path), path))


def checked_rules(rules: Any) -> RuleSet:
    """The rules, if they are a rule set."""
    if not isinstance(rules, RuleSet):
        raise InputError(f"expected a rule set, got {type(rules).__name__}; axkit.load_rules reads a file")
    return rules
