"""What every rule set can do, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Ints
from axkit.data.dataset import LIST_AS_ZERO
from axkit.display import Displayed
from axkit.errors import InputError, guess, warn
from axkit.files import PathLike, write_text
from axkit.rules.conditions import Card, Rule
from axkit.rules.header import Header
from axkit.rules.quantities import Quantity
from axkit.rules.view import View

if TYPE_CHECKING:
    from axkit.models.base import Model
    from axkit.rules.difference import Difference
    from axkit.rules.scoring import Score, Trial

R = TypeVar("R", Rule, Card)


class RuleSet(Displayed, ABC, Generic[R]):
    """Rules that classify the targets of a data set. Iterating gives the rules in the order of the file."""

    ordered = False

    def __init__(self, header: Header, rules: Iterable[R], source: PathLike | None = None) -> None:
        self.header = header
        self.kind, self.class_names = header.kind, header.class_names
        self.rules: tuple[R, ...] = tuple(rules)
        self.source = source  # the file, for messages
        self.trial: Trial | None = None  # the held-out targets of the extraction that made these rules

    @abstractmethod
    def fired(self, view: View) -> NDArray[np.bool_]:
        """Rules x targets: which rules fire. The first that does gives the class."""

    @abstractmethod
    def reasons(self, view: View) -> list[str]:
        """For each target, why it gets its class, with the values that decided."""

    @abstractmethod
    def shortened(self, view: View) -> Sequence[Self]:
        """Ever longer parts of these rules, which keep what matters most on these targets."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The size in words."""

    @property
    def size(self) -> int:
        """The number of conditions, or of terms in a scorecard."""
        return sum(rule.size for rule in self.rules)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(dict.fromkeys(quantity for rule in self.rules for quantity in rule.quantities))

    @property
    def held_out(self) -> "Score | None":
        """The score on the targets that extraction set aside. Loaded rules have none; use `score`."""
        return None if self.trial is None else self.trial.score(self)

    def view(self, graph: Any, model: "Model | None" = None, nodes: Any = None) -> View:
        """The data as the rules read them, once they meet the contract and have every feature."""
        if model is not None:
            from axkit.models.base import checked_model

            checked_model(model)
        view = View(self.header, graph, nodes, model)
        for rule in self.rules:
            for name in (name for quantity in rule.quantities for name in quantity.features):
                if name not in view.columns:
                    hint = guess(name, view.data.feature_names) or f"; {LIST_AS_ZERO}"
                    cause = f"unknown feature {name!r}: {view.data.name} has none of that name{hint}"
                    raise InputError(cause, self.source, rule.line)
        return view

    def deciding(self, view: View) -> Ints:
        """The position of the rule that gives each target its class, or -1."""
        fired = self.fired(view)
        return np.vstack([~fired.any(axis=0), fired]).argmax(axis=0) - 1

    def classes(self, deciding: Ints) -> Ints:
        """The classes of the rules at these positions, and -1 for -1."""
        return np.array([*(self.header.class_names.index(rule.class_name) for rule in self.rules), -1])[
            deciding
        ]

    def predict(self, graph: Any, model: "Model | None" = None) -> Ints:
        """Indices into `class_names`, and -1 where no rule fires. Only axsgc rules need the model."""
        return self.classes(self.deciding(self.view(graph, model)))

    def score(self, graph: Any, model: "Model | None" = None, *, nodes: Any = None) -> "Score":
        """Measure the rules against the model, if one is given, and against the labels.

        By default on the targets that neither fitting nor tuning saw.
        """
        from axkit.rules.scoring import Trial

        return Trial(self, graph, model, nodes).score(self)

    def as_ordered(self) -> "RuleSet":
        """The same function as a first-match list."""
        raise InputError("a scorecard has no ordered form: the highest score wins", self.source)

    def diff(self, other: "RuleSet", graph: Any = None, model: "Model | None" = None) -> "Difference":
        """Prove two DNF rule sets equivalent over their predicates, or show where they differ."""
        from axkit.rules.difference import difference

        return difference(self, other, graph, model)

    def text(self, *, ordered: bool = False) -> str:
        """The rule file; with `ordered`, as a first-match list."""
        from axkit.rules.writing import file_text

        return file_text(self.as_ordered() if ordered else self)

    def save(self, path: PathLike, *, ordered: bool = False) -> None:
        """Write the rule file, which `axkit.load_rules` reads."""
        from axkit.rules.exports import FORMATS

        write_text(path, self.text(ordered=ordered))
        if (suffix := Path(path).suffix.lower()) in FORMATS:
            warn(f"this is a .dnf file despite its name; export writes {suffix}", path)

    def export(self, path: PathLike) -> None:
        """Write the rules in the format that the extension names: .json, .csv, .sql, .py, .sympy or .tex."""
        from axkit.rules.exports import export

        export(self, path)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each condition or term."""
        from axkit.rules.exports.table import to_frame

        return to_frame(self)

    def to_sympy(self) -> dict[str, Any]:
        """For each class, a SymPy expression that is true where the rules give that class."""
        from axkit.rules.exports.symbolic import to_sympy

        return to_sympy(self)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Any:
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


def checked_rules(rules: Any) -> RuleSet:
    """The rules, if they are a rule set."""
    if not isinstance(rules, RuleSet):
        raise InputError(f"expected a rule set, got {type(rules).__name__}; axkit.load_rules reads a file")
    return rules


def budgets(most: int, least: int) -> list[int]:
    """The sizes on a size-fidelity curve: `most`, halved again and again down to `least`."""
    return sorted({most} | {most >> shift for shift in range(most.bit_length()) if most >> shift >= least})
