"""How good a rule set is, as plain data and in words. Shares run from 0 to 1; None means not measured."""

from dataclasses import asdict, dataclass
from typing import Any

from axkit.text import counted, first_few, plain, quoted

WEAK_BELOW = 0.5


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


@dataclass(frozen=True)
class RuleScore:
    id: str
    class_name: str
    text: str
    size: int  # conditions or terms
    support: int  # targets where it fires; in a first-match list, where it is the first to
    right: int
    precision: float | None
    #: One-sided 95% Clopper-Pearson lower bound on the precision. Nominal, as linked nodes are dependent.
    bound: float
    weak: bool  # the bound does not show that it is right more often than not

    @property
    def cells(self) -> list[str]:
        figures = f"{self.size:,}", f"{self.support:,}", percent(self.precision), percent(self.bound)
        return [self.id, plain(self.class_name), *figures, "weak" * self.weak]

    @property
    def verdict(self) -> str:
        if not self.support:
            return "fires on none held out"
        return (
            f"right on {self.right:,} of {self.support:,} ({self.right / self.support:.0%})"
            + ", weak" * self.weak
        )


@dataclass(frozen=True)
class CurvePoint:
    rules: int
    size: int  # conditions or terms
    fidelity: float  # agreement with the score's reference


@dataclass(frozen=True, kw_only=True, repr=False)
class Score:
    """A rule set measured on some targets. One that no rule covers counts against fidelity and accuracy."""

    kind: str
    summary: str
    student_of: str | None
    noun: str
    count: int
    chosen: str  # which targets, in words
    reference: str  # what is "right": the "model", or without one the "labels"
    fidelity: float | None  # agreement with the model
    raw_fidelity: float | None  # the same for axsgc rules read on raw data
    majority: float  # what always giving the reference's most frequent class would reach
    by_class: dict[str, float | None]  # agreement on the targets that the reference puts in each class
    balanced: float | None  # the mean of by_class
    accuracy: float | None
    model_accuracy: float | None
    coverage: float
    precision: float | None  # agreement on the covered targets
    conflicts: int  # targets where rules of several classes fire
    rules: tuple[RuleScore, ...]
    curve: tuple[CurvePoint, ...]
    refitted: bool  # the curve's smaller sets were fitted for their size, and not cut from this one

    def as_dict(self) -> dict[str, Any]:
        """Everything, as JSON values."""
        return asdict(self)

    def headline(self) -> list[str]:
        """The main figures."""
        nouns = f"{self.noun}s"
        student = f"They concern the student, not its teacher {quoted(self.student_of or '')}."
        if self.fidelity is None:
            fidelity = "not measured without the model; rules are judged by the labels"
        elif self.raw_fidelity is not None:
            raw = percent(self.raw_fidelity)
            fidelity = f"{percent(self.fidelity)} on AXp predicates, {raw} read on raw data"
        else:
            fidelity = percent(self.fidelity) + f", class-balanced {percent(self.balanced)}" * (
                self.noun == "graph"
            )
        majority = f" (majority class {percent(self.majority)})"
        beside = majority if self.fidelity is None else f" (the model's is {percent(self.model_accuracy)})"
        covered = f", right on {percent(self.precision)} of those" * (0 < self.coverage < 1)
        conflicts = counted(self.conflicts, "conflict")
        return [
            self.summary,
            *[student] * bool(self.student_of),
            f"On {self.chosen}:",
            f"  Fidelity  {fidelity}{majority * (self.fidelity is not None)}",
            *[f"  Accuracy  {percent(self.accuracy)}{beside}"] * (self.accuracy is not None),
            f"  Coverage  {percent(self.coverage)} of the {nouns}{covered}; {conflicts}",
        ]

    def _curve_lines(self) -> list[str]:
        if len(self.curve) < 2:
            return []
        measure = "fidelity" if self.reference == "model" else "accuracy"
        how = "fitted with smaller budgets" if self.refitted else "keeping only what is used most"
        rows = [
            ["Rules", *(f"{point.rules:,}" for point in self.curve)],
            [
                "Terms" if self.kind == "scorecard" else "Conditions",
                *(f"{point.size:,}" for point in self.curve),
            ],
            [measure.capitalize(), *(percent(point.fidelity) for point in self.curve)],
        ]
        return [f"Size and {measure}, {how}:", *_aligned(rows[self.kind == "scorecard" :], 1)]

    def _weak_lines(self) -> list[str]:
        weak = sorted((rule.id for rule in self.rules if rule.weak), key=lambda id_: (len(id_), id_))
        cause = f"not shown to be right on over {WEAK_BELOW:.0%}"
        return [f"{counted(len(weak), 'weak rule')} ({cause}): {first_few(weak, 6)}"] * bool(weak)

    def describe(self) -> str:
        """The figures with a table of the classes and one of the rules."""
        classes = [[plain(name), percent(share)] for name, share in self.by_class.items()]
        rules = [rule.cells for rule in self.rules]
        bound = "'At least' is a one-sided 95% Clopper-Pearson bound"
        parts = [
            self.headline(),
            _aligned([["Class", "Fidelity" if self.reference == "model" else "Accuracy"], *classes], 1),
            _aligned([["Rule", "Class", "Size", "Support", "Precision", "At least", ""], *rules], 2),
            [f"{bound}; nominal, as {self.noun}s can be dependent.", *self._weak_lines()],
            self._curve_lines(),
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def __str__(self) -> str:
        return "\n".join(self.headline() + self._curve_lines() + self._weak_lines())

    __repr__ = __str__


def _aligned(rows: list[list[str]], left: int) -> list[str]:
    """A table whose first `left` columns are text and the rest numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:{'<' if i < left else '>'}{widths[i]}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]
