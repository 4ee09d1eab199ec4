"""How good a rule set is, as plain data and in words. Shares run from 0 to 1; None means not measured."""

from dataclasses import asdict, dataclass
from textwrap import wrap
from typing import Any

from axkit.text import counted, first_few, plain, quoted

WEAK_BELOW = 0.5
LOST_FROM = 3  # targets; missing fewer does not show that a class is lost
MOST_CLASSES_SHOWN = 12  # in the short form
MOST_RULES_SHOWN = 30
WIDTH = 110
MEANINGS = "Fidelity is agreement with the model; accuracy, recall and precision go by the labels."


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


@dataclass(frozen=True, kw_only=True)
class RuleScore:
    id: str
    class_name: str
    text: str
    sentence: str  # the rule in plain words; empty for a card
    size: int  # conditions or terms
    support: int  # targets where it fires; in a first-match list, where it is the first to
    fidelity: float | None  # how often the model gives its class there
    precision: float | None  # how often that is the label, where there is one
    right: int  # on how many it agrees with the score's reference
    #: One-sided 95% Clopper-Pearson lower bound on that share. Nominal, as linked nodes are dependent.
    bound: float
    weak: bool  # the bound does not show that it agrees more often than not
    example: str | None = None  # for rules about whole graphs, the id of the smallest on which it agrees

    @property
    def verdict(self) -> str:
        if not self.support:
            return "fires on none held out"
        shares = (("fidelity", self.fidelity), ("precision", self.precision))
        parts = [f"{name} {share:.0%}" for name, share in shares if share is not None]
        return ", ".join([f"fires on {self.support:,}", *parts, *["weak"] * self.weak]) + (
            f"; such as graph {plain(self.example)}" if self.example else ""
        )


@dataclass(frozen=True, kw_only=True)
class ClassScore:
    name: str
    modelled: int | None  # targets that the model gives this class
    fidelity: float | None  # the share of them that the rules give it too
    labelled: int  # targets that have it as their label
    recall: float | None  # the share of them that the rules give it
    precision: float | None  # of the labelled targets that the rules give it, the share that have it


@dataclass(frozen=True)
class CurvePoint:
    rules: int
    size: int  # conditions, or terms in a scorecard
    terms: int
    fidelity: float | None  # agreement with the model
    accuracy: float | None  # agreement with the labels


@dataclass(frozen=True, kw_only=True, repr=False)
class Score:
    """A rule set measured on some targets. One that no rule covers counts against fidelity and accuracy."""

    kind: str
    summary: str
    origin: str  # a sentence on what the rules stand for, unless they imitate an axkit model
    student_of: str | None
    caveat: str | None  # the model's
    noun: str
    count: int
    chosen: str  # which targets, in words
    reference: str  # what `majority`, `by_class` and the bounds go by: the "model", or else the "labels"
    fidelity: float | None  # agreement with the model
    raw_fidelity: float | None  # the same for axsgc rules read on raw data
    majority: float  # what always giving the reference's most frequent class would reach
    by_class: dict[str, float | None]  # agreement on the targets that the reference puts in each class
    balanced: float | None  # the mean of by_class
    accuracy: float | None
    model_accuracy: float | None
    coverage: float
    covered_fidelity: float | None  # agreement with the model on the covered targets
    precision: float | None  # agreement with the labels on the covered targets
    conflicts: int  # targets where rules of several classes fire
    classes: tuple[ClassScore, ...]
    rules: tuple[RuleScore, ...]
    curve: tuple[CurvePoint, ...]
    refitted: bool  # the curve's smaller sets were fitted for their size, and not cut from this one

    def as_dict(self) -> dict[str, Any]:
        """Everything, as JSON values."""
        return asdict(self)

    @property
    def measure(self) -> str:
        """What agreement with the reference is called."""
        return "fidelity" if self.reference == "model" else "accuracy"

    @property
    def is_trivial(self) -> bool:
        """Whether the model gives all the targets one class, so that fidelity says nothing."""
        return self.reference == "model" and self.majority == 1

    @property
    def by_terms(self) -> bool:
        """Whether terms, and not rules, tell the sizes on the curve apart."""
        return self.kind == "scorecard" or any(point.terms > point.size for point in self.curve)

    @property
    def doubts(self) -> list[str]:
        """Sentences on why the figures say less than they seem to."""
        found = [self.caveat] if self.caveat else []
        shares = {name: share for name, share in self.by_class.items() if share is not None}
        if self.is_trivial:
            return [*found, f"The model gives all these {self.noun}s one class, so fidelity says nothing."]
        if len(shares) > 1 and sum(shares.values()) <= 1:
            return [*found, "The rules are no better than always naming the majority class."]
        sizes = {
            each.name: each.labelled if each.modelled is None else each.modelled for each in self.classes
        }
        lost = [plain(name) for name, share in shares.items() if not share and sizes[name] >= LOST_FROM]
        return found + [f"The rules find no {self.noun} of {first_few(lost, 4)}."] * bool(lost)

    def headline(self) -> list[str]:
        """The main figures."""
        nouns = f"{self.noun}s"
        student = f"They concern the student, not its teacher {quoted(self.student_of or '')}."
        if self.fidelity is None:
            fidelity = "not measured without the model; rules are judged by the labels"
        elif self.is_trivial:
            fidelity = "not measurable"
        elif self.raw_fidelity is not None:
            raw = percent(self.raw_fidelity)
            fidelity = f"{percent(self.fidelity)} on AXp predicates, {raw} read on raw data"
        else:
            fidelity = percent(self.fidelity)
        majority = f" (majority class {percent(self.majority)})"
        beside = majority if self.fidelity is None else f" (the model's is {percent(self.model_accuracy)})"
        shares = (("fidelity", self.covered_fidelity), ("precision", self.precision))
        there = " and ".join(f"{name} {percent(share)}" for name, share in shares if share is not None)
        covered = f", with {there} there" * (bool(there) and self.coverage < 1)
        balanced = f"{self.measure} {percent(self.balanced)}, the mean over the classes"
        conflicts = counted(self.conflicts, "conflict")
        return [
            self.summary,
            *[self.origin] * bool(self.origin),
            *[student] * bool(self.student_of),
            f"On {self.chosen}:",
            *[f"  Fidelity  {fidelity}{majority * (self.fidelity is not None and not self.is_trivial)}"]
            * (self.fidelity is not None or not self.origin),
            *[f"  Accuracy  {percent(self.accuracy)}{beside}"] * (self.accuracy is not None),
            *[f"  Balanced  {balanced}"] * (not self.is_trivial),
            f"  Coverage  {percent(self.coverage)} of the {nouns}{covered}; {conflicts}",
            *self.doubts,
        ]

    def _curve_lines(self) -> list[str]:
        if len(self.curve) < 2 or self.is_trivial:
            return []
        measure = self.measure
        how = "fitted with smaller budgets" if self.refitted else "keeping only what is used most"
        rows = [
            ["Rules", *(f"{point.rules:,}" for point in self.curve)],
            ["Conditions", *(f"{point.size:,}" for point in self.curve)],
            *[["Terms", *(f"{point.terms:,}" for point in self.curve)]] * self.by_terms,
            [measure.capitalize(), *(percent(getattr(point, measure)) for point in self.curve)],
        ]
        return [f"Size and {measure}, {how}:", *_aligned(rows[2 * (self.kind == "scorecard") :], 1)]

    def _sentence_lines(self) -> list[str]:
        if self.kind != "grounded" or len(self.rules) > MOST_RULES_SHOWN:
            return []
        lines, indent = [""], max(len(rule.id) for rule in self.rules) + 2
        for rule in self.rules:
            figures = [f"Fires on {counted(rule.support, self.noun)}"]
            if rule.fidelity is not None:
                figures.append(f"agrees with the model on {rule.right:,} ({rule.fidelity:.0%})")
            if rule.precision is not None:
                figures.append(f"precision on the labels {rule.precision:.0%}")
            first, *rest = wrap(rule.sentence, WIDTH - indent, break_long_words=False, break_on_hyphens=False)
            lines += [
                f"{rule.id:{indent}}{first}",
                *(" " * indent + line for line in [*rest, "; ".join(figures) + "."]),
            ]
        return [*lines, *["Where rules of several classes fire, the first wins."] * bool(self.conflicts), ""]

    def _weak_lines(self) -> list[str]:
        weak = sorted((rule.id for rule in self.rules if rule.weak), key=lambda id_: (len(id_), id_))
        cause = f"not shown to agree with the {self.reference} on over {WEAK_BELOW:.0%}"
        return [f"{counted(len(weak), 'weak rule')} ({cause}): {first_few(weak, 6)}"] * bool(weak)

    def _measured(self, columns: list[str]) -> list[str]:
        """The columns without those that need a model or labels that there were not."""
        lacking = {"Model", "Fidelity"} if self.fidelity is None else set()
        lacking |= {"Labels", "Recall", "Precision"} if self.accuracy is None else set()
        return [name for name in columns if name not in lacking]

    def class_table(self) -> list[list[str]]:
        """A heading and a row for each class. Model and Labels count the targets that each puts there."""
        heading = self._measured(["Class", "Model", "Fidelity", "Labels", "Recall", "Precision"])
        rows = (
            {
                "Class": each.name,
                "Model": f"{each.modelled or 0:,}",
                "Fidelity": percent(each.fidelity),
                "Labels": f"{each.labelled:,}",
                "Recall": percent(each.recall),
                "Precision": percent(each.precision),
            }
            for each in self.classes
        )
        return [heading, *([row[name] for name in heading] for row in rows)]

    @property
    def rule_columns(self) -> list[str]:
        """The figures of each rule. The bound stands after the share that it bounds."""
        shares = ["Precision", "At least"] if self.fidelity is None else ["Fidelity", "At least", "Precision"]
        return self._measured(["Support", *shares])

    def _class_lines(self) -> list[str]:
        heading, *rows = self.class_table()
        return _aligned([heading, *([plain(name), *cells] for name, *cells in rows)], 1)

    def _rule_lines(self) -> list[str]:
        def cells(rule: RuleScore) -> list[str]:
            shares = {"Fidelity": rule.fidelity, "At least": rule.bound, "Precision": rule.precision}
            figures = (
                f"{rule.size:,}",
                f"{rule.support:,}",
                *(percent(shares[c]) for c in self.rule_columns[1:]),
            )
            return [rule.id, plain(rule.class_name), *figures, "weak" * rule.weak]

        return _aligned([["Rule", "Class", "Size", *self.rule_columns, ""], *map(cells, self.rules)], 2)

    def describe(self) -> str:
        """The figures with a table of the classes and one of the rules."""
        bound = "'At least' is a one-sided 95% Clopper-Pearson bound on the share before it"
        parts = [
            self.headline(),
            self._class_lines(),
            self._rule_lines(),
            [MEANINGS, f"{bound}; nominal, as {self.noun}s can be dependent.", *self._weak_lines()],
            self._curve_lines(),
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def __str__(self) -> str:
        classes = [MEANINGS, *self._class_lines()] * (len(self.classes) <= MOST_CLASSES_SHOWN)
        return "\n".join(
            self.headline() + self._sentence_lines() + classes + self._curve_lines() + self._weak_lines()
        )

    __repr__ = __str__


def _aligned(rows: list[list[str]], left: int) -> list[str]:
    """A table whose first `left` columns are text and the rest numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:{'<' if i < left else '>'}{widths[i]}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]
