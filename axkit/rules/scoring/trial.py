"""Measuring rules on targets that had no part in making them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from axkit.arrays import Ints
from axkit.data.labels import matching_classes
from axkit.errors import InputError, some, warn
from axkit.models.answers import LABELS, Answers
from axkit.models.base import Model
from axkit.rules.affordable import affordable_count
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.sentences import sentence
from axkit.rules.logic import as_ordered
from axkit.rules.scoring.results import WEAK_BELOW, ClassScore, CurvePoint, RuleScore, Score
from axkit.text import counted

#: The most targets scored by default. Scoring axsgc rules means explaining each.
MOST_SCORED = {"axsgc": 2_000, "grounded": 50_000, "scorecard": 50_000}
_UNLISTED = -2  # a class that the rules do not know, so that they cannot be right


def lower_bound(right: Any, count: Any) -> Any:
    """The one-sided 95% Clopper-Pearson bound on a proportion."""
    return np.where(right > 0, betaincinv(np.maximum(right, 1), count - right + 1, 0.05), 0.0)


def sampled(targets: Ints, most: int, seed: int, weights: Ints | None = None) -> Ints:
    """The targets, or a sorted random sample if there are too many."""
    if len(targets) <= most:
        return targets
    chances = None if weights is None else weights / weights.sum()
    return np.sort(np.random.default_rng(seed).choice(targets, most, replace=False, p=chances))


def sample_words(sample: Ints, pool: Ints, noun: str) -> str:
    """``a sample of 2,000 of 9,000 nodes``, or just ``9,000 nodes``."""
    return f"a sample of {len(sample):,} of " * (len(sample) < len(pool)) + counted(len(pool), noun)


def _share(hits: NDArray[Any]) -> float | None:
    return float(hits.mean()) if len(hits) else None


def _most_scored(evaluator: Evaluator) -> int:
    header, most = evaluator.header, MOST_SCORED[evaluator.header.kind]
    if header.kind != "axsgc":
        return most
    return affordable_count(evaluator.own_model(), evaluator.data, header.domain, most)


def _chosen(rules: Classifier, data: Any, nodes: Any, answers: Ints | None, most: int) -> tuple[Ints, str]:
    """The targets to score, and words for them."""
    record, noun = rules.header.seen, data.noun
    seen = None if record is None else record.mask(data)
    if nodes is not None:
        targets = np.unique(data.targets(nodes))
        fitted = 0 if seen is None else int(seen[targets].sum())
        why = f", {fitted:,} of them seen in fitting" * bool(fitted)
        return targets, counted(len(targets), f"chosen {noun}") + why
    if seen is None:
        pool, why = data.targets(), " (the rules record no fitting on these data)"
    elif answers is not None and np.any(answers[data.split.test] >= 0) and not seen[data.split.test].any():
        pool, noun, why = data.split.test, f"held-out test {noun}", ""
    else:
        pool, noun, why = np.flatnonzero(~seen), f"held-out {noun}", ""
    if not len(pool):
        raise InputError(
            f"the rules were fitted on every {data.noun}, so none is held out; name some", data.name
        )
    targets = sampled(pool, most, 0)
    return targets, sample_words(targets, pool, noun) + why


class Trial:
    """Targets with their right answers, on which any rules with one header can be scored.

    `smaller` are rule sets fitted with smaller budgets, for the size-fidelity curve.
    """

    def __init__(
        self,
        rules: Classifier,
        data: Any,
        model: Model | None,
        nodes: Any = None,
        smaller: Sequence[Any] = (),
    ) -> None:
        model = None if isinstance(model, Answers) and model.source == LABELS else model
        evaluator = rules.evaluator(data, model)
        answers = data.labels if model is None else model.predict(data)
        targets, self.chosen = _chosen(rules, data, nodes, answers, _most_scored(evaluator))
        self._class_names = names = rules.header.class_names
        self._smaller = smaller
        self._caveat = (model and model.caveat) or rules.header.caveat
        labelled = data.labels is not None and data.labels[targets] >= 0
        if model is None:
            if not np.any(labelled):
                raise InputError("there are no labels to score against; give the model (--model)", data.name)
            self.chosen += f", of which {np.sum(labelled):,} have a label" * (not np.all(labelled))
            targets = targets[labelled]
        elif not set(model.class_names) & set(names):
            raise InputError(
                f"the model has other classes than the rules: {some(model.class_names)}", rules.source
            )
        elif not np.all(given := answers[targets] >= 0):
            self.chosen += f", of which {np.sum(given):,} have a prediction"
            targets = targets[given]
        if not len(targets):
            raise InputError(f"there are no {data.noun}s to score")
        self.evaluator = evaluator.at(targets)
        self._labels = np.full(len(targets), -1)
        matches = dict(zip(matching_classes(names, data.class_names), names, strict=True))
        label_names = [matches.get(label, name) for label, name in enumerate(data.class_names)]
        if set(label_names) & set(names) and data.labels is not None:
            self._labels = self._translated(data.labels[targets], label_names)
        elif model is None:
            raise InputError(
                f"the labels are other classes than the rules': {some(data.class_names)}", data.name
            )
        self._model = None if model is None else self._translated(answers[targets], model.class_names)
        known = label_names if model is None else model.class_names
        if strange := sorted({rule.class_name for rule in rules} - set(known)):
            warn(f"rules for {some(strange)} cannot be right: the classes are {some(known)}", rules.source)
        self._right = self._labels if self._model is None else self._model
        if rules.header.kind == "axsgc":  # once, and while the caller's cluster and checkpoints are in force
            self.evaluator.values(one for each in (*smaller, rules) for one in each.quantities)

    def _translated(self, classes: Ints, names: Sequence[str]) -> Ints:
        """Another list's class indices as the rules'."""
        index = {name: position for position, name in enumerate(self._class_names)}
        return np.array([*(index.get(name, _UNLISTED - i) for i, name in enumerate(names)), -1])[classes]

    def _agreement(self, given: Any, among: Any = True) -> tuple[float | None, float | None]:
        """How often these classes are the model's, and how often the labels, among some targets."""
        among = np.broadcast_to(among, self._labels.shape)
        fidelity = None if self._model is None else _share((given == self._model)[among])
        return fidelity, _share((given == self._labels)[among & (self._labels != -1)])

    def _rule_scores(self, rules: Classifier, fired: NDArray[np.bool_]) -> Iterator[RuleScore]:
        for rule, label, fires in zip(rules, rules.classes, fired, strict=True):
            support, right = int(fires.sum()), int(np.sum(self._right[fires] == label))
            (fidelity, precision), bound = self._agreement(label, fires), float(lower_bound(right, support))
            yield RuleScore(
                id=rule.id,
                class_name=rule.class_name,
                text=str(rule),
                sentence=sentence(rule, rules.header) if isinstance(rules, Dnf) else "",
                size=rule.size,
                support=support,
                fidelity=fidelity,
                precision=precision,
                right=right,
                bound=bound,
                weak=bound < WEAK_BELOW,
                example=self._smallest(fires & (self._right == label)),
            )

    def _smallest(self, among: NDArray[np.bool_]) -> str | None:
        data, graphs = self.evaluator.data, self.evaluator.targets[among]
        return data.ids[graphs[data.sizes[graphs].argmin()]] if data.noun == "graph" and len(graphs) else None

    def _class_scores(self, given: Ints) -> Iterator[ClassScore]:
        for label, name in enumerate(self._class_names):
            modelled, labelled = self._model == label, self._labels == label
            yield ClassScore(
                name=name,
                modelled=None if self._model is None else int(np.sum(modelled)),
                fidelity=self._agreement(given, modelled)[0],
                labelled=int(labelled.sum()),
                recall=self._agreement(given, labelled)[1],
                precision=self._agreement(given, given == label)[1],
            )

    def score(self, rules: Classifier) -> Score:
        fired, given = rules.fired(self.evaluator), rules.predict(self.evaluator)
        agrees, has_model = given == self._right, self._model is not None
        raw = rules.on_raw_data() if isinstance(rules, Dnf) and rules.header.kind == "axsgc" else None
        smaller = [as_ordered(each) if rules.ordered else each for each in self._smaller]
        curve = {
            (len(each), each.size, each.terms): each
            for each in [*(smaller or rules.shortened(self.evaluator)), rules]
        }
        by_class = {name: _share(agrees[self._right == at]) for at, name in enumerate(self._class_names)}
        fidelity, accuracy = self._agreement(given)
        covered_fidelity, precision = self._agreement(given, given >= 0)
        return Score(
            kind=rules.header.kind,
            summary=rules.summary,
            origin=rules.origin,
            student_of=rules.header.student_of,
            caveat=self._caveat,
            noun=rules.header.noun,
            count=len(given),
            chosen=self.chosen,
            reference="model" if has_model else "labels",
            fidelity=fidelity,
            raw_fidelity=None if raw is None else self._agreement(raw.predict(self.evaluator))[0],
            majority=float(np.unique_counts(self._right).counts.max() / len(given)),
            by_class=by_class,
            balanced=_share(np.array([share for share in by_class.values() if share is not None])),
            accuracy=accuracy,
            model_accuracy=self._agreement(self._model)[1] if has_model else None,
            coverage=float(np.mean(given >= 0)),
            covered_fidelity=covered_fidelity,
            precision=precision,
            conflicts=int((fired & (rules.classes[:, None] != given)).any(axis=0).sum()),
            classes=tuple(self._class_scores(given)),
            rules=tuple(self._rule_scores(rules, fired)),
            curve=tuple(
                CurvePoint(*size, *self._agreement(each.predict(self.evaluator)))
                for size, each in curve.items()
            ),
            refitted=bool(smaller),
        )
