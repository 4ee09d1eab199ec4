"""A scorecard as a model, so that what is proved of the model holds for the rules and their exports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.dataset import LIST_AS_ZERO, numbered
from axkit.data.given import as_graph
from axkit.data.ranges import ranges_of
from axkit.errors import InputError, some
from axkit.models.linear import LinearModel
from axkit.rules.files.reading import parse_rules
from axkit.rules.files.writing import file_text
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.quantities import Near
from axkit.rules.language.rounding import TIE
from axkit.rules.language.scorecard import Scorecard
from axkit.text import counted

_SINGLE = 2.0**-24  # how far the rules move a float32 when they read it as a decimal


class ScorecardModel(LinearModel):
    """Its logits and classes are the scorecard's own, ties and rounding included.

    Solvers see the same sums without rounding. The `roundoff` gives them a default margin that covers the
    difference, as for a frozen module. Like the rules, it passes over features that they do not know:
    `spare` names those of some data.
    """

    kind, title = "scorecard", "Scorecard"

    def __init__(self, rules: Classifier, spare: Sequence[str] = (), **options: Any) -> None:
        rules = _checked(rules)
        header = replace(rules.header, model=rules.fingerprint, imitates=None)
        self.scorecard = replace(rules, header=header)
        named = dict.fromkeys(name for card in rules for name in card.points.features)
        listed = header.encoding.feature_names if header.encoding else numbered(header.columns or 0)
        self._known, self._is_open = tuple(listed or named), not listed
        if unknown := sorted(named.keys() - self._known):
            raise InputError(f"the header has no column for the feature {some(unknown)}", rules.source)
        if not self._known:
            raise InputError("this scorecard names no feature, and a model needs one", rules.source)
        rows = {name: row for row, name in enumerate([*self._known, *spare])}
        weights = np.zeros((len(rows), len(rules)))
        biases = np.zeros((len(header.hop_weights), len(rules)))
        for label, card in zip(rules.classes, rules, strict=True):
            for name, weight in card.points.terms:
                weights[rows[name], label] = weight
            biases[:, label] = np.multiply(header.hop_weights, card.points.constant)
            biases[0, label] += card.base
        whole = header.features in ("boolean", "binarized") and header.weighted is False
        fixed = {
            "feature_names": tuple(rows),
            "class_names": header.class_names,
            "propagation": header.propagation,
            "binarize": header.features == "binarized",
            "encoding": header.encoding,
            "roundoff": TIE * len(rules) + _SINGLE * (not whole),
        }
        usual = {
            "contract": header.contract,
            "domain": "observed" if header.encoding else "present",
            "student_of": header.student_of,
            "notes": {"caveat": header.caveat} if header.caveat else None,
        }
        super().__init__(weights, header.hop_weights, biases, **usual | fixed | options)
        if changed := [name for name, value in fixed.items() if getattr(self, name) != value]:
            raise InputError(f"the rules settle this model's {some(changed)}; edit the rule file instead")

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        rules = self.scorecard
        if bound.feature_names[: len(self._known)] != self._known:  # bound by position
            bound = bound.replace(feature_names=self._known)
        evaluator = Evaluator(rules.header, bound)
        return rules.scores(evaluator)[np.argsort(rules.classes)].T, rules.predict(evaluator)

    def columns(self, graph: Any) -> Ints | None:
        """The features that the rules know, and then any others."""
        if not self._is_open or getattr(graph := self.read(graph), "noun", None) != self.noun:
            return super().columns(graph)
        places = {name: column for column, name in enumerate(graph.feature_names)}
        if missing := [name for name in self._known if name not in places]:
            raise InputError(f"the data lack the feature {some(missing)}; {LIST_AS_ZERO}", graph.name)
        order = np.array([*map(places.pop, self._known), *places.values()])
        return None if np.all(np.diff(order) > 0) else order

    def read(self, graph: Any) -> Any:
        return as_graph(graph) if self._is_open else super().read(graph)

    def widened(self, data: Any) -> Self:
        bound = self.bind(data)
        if not (spare := bound.feature_names[len(self._known) :]):
            return self
        options = self.options()
        del options["rules"], options["feature_names"]
        if self.ranges:  # those of the spare features change nothing
            options["ranges"] = [*self.ranges, *ranges_of(bound, bound.targets())[len(self.ranges) :]]
        wider = type(self)(self.scorecard, spare, **options)
        wider.__dict__["_counterexamples"] = self.__dict__.setdefault("_counterexamples", set())
        return wider

    @cached_property
    def fingerprint(self) -> str:
        return self.scorecard.fingerprint

    def options(self) -> dict[str, Any]:
        return super().options() | {"rules": file_text(self.scorecard, None)}

    def arrays(self) -> dict[str, Any]:
        return {}  # the rules hold every number

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        return cls(parse_rules(options.pop("rules")), **options)

    def _architecture(self) -> str:
        return f"{counted(self.scorecard.size, 'term')}, {super()._architecture()}"


def _checked(rules: Classifier) -> Scorecard:
    """The rules, if some model gives their class on every input."""
    if not isinstance(rules, Scorecard):
        cause = f"only a scorecard can be a model, and these are {rules.header.kind} rules"
    elif rules.lead:
        cause = "this scorecard abstains on close calls, and a model cannot; set its 'lead:' to 0"
    elif lacking := sorted(set(rules.header.class_names) - {card.class_name for card in rules}):
        cause = f"a model scores every class, and {some(lacking)} has no card; remove it from 'classes:'"
    elif any(type(card.points) is not Near or card.points.facts for card in rules):
        cause = "only a scorecard that adds up near() of features can be a model"
    else:
        return rules
    raise InputError(cause, rules.source)
