"""From a teacher to global rules."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from axkit.arrays import Ints
from axkit.data.contract import ROW_NORMALISED, Contract
from axkit.data.dataset import numbered
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.models.answers import Answers, as_teacher
from axkit.models.base import Model
from axkit.models.opaque import OpaqueModel
from axkit.problems.domains import Domain, as_domain, in_units
from axkit.problems.posing import pose
from axkit.problems.running import running
from axkit.rules.affordable import affordable_count, affordable_domain
from axkit.rules.as_model import ScorecardModel
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.header import FEATURES, KINDS, Header, Seen
from axkit.rules.learners import axsgc, grounded, rare_classes, scorecard, substructures
from axkit.rules.model_shape import names_features, near_definition
from axkit.rules.ruleset import RuleSet
from axkit.rules.scoring.trial import Trial, sample_words, sampled

MAX_RULES = 256
USUAL_TERMS, MAX_TERMS = 300, 2_000
_LEARNERS: dict[str, Any] = {"axsgc": axsgc, "grounded": grounded, "scorecard": scorecard}


def extract_rules(
    model: Any,
    graph: Any,
    kind: str | None = None,
    *,
    nodes: Any = None,
    max_rules: int = 64,
    max_terms: int | None = None,
    precision: float | None = None,
    domain: str | Domain = "present",
    by: str | None = None,
    margin: float | None = None,
    seed: int = 0,
    client: Any = None,
    name: str | None = None,
) -> RuleSet:
    """Rules that imitate a teacher. They are measured, not proved: see ``rules.held_out``.

    Of a model that is a scorecard they are that scorecard, unless the options ask for other rules.

    Parameters
    ----------
    model : the teacher. An axkit model; a torch module; "labels"; or predictions, as an array of classes or
        scores, or a DataFrame or file with ``id`` and either ``class`` or a column of scores for each class.
    kind : "grounded", the default, is a DNF over the data.
        "scorecard" is a short weighted sum for each class, in which no weight opposes the model's sign.
        "axsgc" is a DNF over what the model's explanations hold, and needs the model to run.
    nodes : the targets that the rules may be fitted and tuned on; by default all but the test split.
        Of very many, a sample is taken, which spares rare classes.
    max_rules : the most conjunctions in a DNF
    max_terms : the most features that grounded rules or a scorecard name, counting repeats; 300 by default
    precision : a scorecard abstains on close calls until it agrees this often with the model
    domain, margin : those of the explanations, as in `axkit.explain`
    by : axsgc rules speak of explanations by "pair", as ``kept("a" at hop 2)``, or by whole "feature", as
        ``kept("a")``. By default pairs, unless the model is linear and they are too many, as around hubs.
    client : a Dask client, on which the explanations are then computed
    name : what the file calls the teacher
    """
    may_be_own, most_terms = kind in (None, "scorecard") and precision is None, max_terms
    kind, max_terms = kind or "grounded", USUAL_TERMS if max_terms is None else max_terms
    _check_options(kind, max_rules, max_terms, precision, seed)
    if by is not None and kind != "axsgc":
        raise InputError(f"only axsgc rules speak of explanations by pair or feature; the kind is {kind}")
    if not isinstance(name, str | None):
        raise InputError(f"name must be text, got {type(name).__name__}")
    model = as_teacher(model, graph := as_graph(graph))
    bound = model.bind(graph)
    if isinstance(model, ScorecardModel) and may_be_own and model.scorecard.size <= (most_terms or np.inf):
        return _own_rules(model, bound)
    model = model.widened(bound)
    if bound.noun == "graph" and kind != "grounded":
        raise InputError(f"rules for a graph classifier are grounded, not {kind}")
    learner = _LEARNERS[kind] if bound.noun == "node" else substructures
    answers = model.predict(bound)
    pool = _pool(bound, nodes, answers)
    domain, most = as_domain(domain), learner.MOST_FITTED
    if learner is axsgc:
        _check_explained(model, domain)
        domain = affordable_domain(model, bound, domain) if by is None else in_units(domain, by)
        most = affordable_count(model, bound, domain, most)
    fitted = sampled(pool, most, seed, rare_classes.weights(answers[pool]))
    header = replace(
        _header(model, bound, kind, domain, margin),
        imitates=name or (model.source if isinstance(model, Answers) else None),
        fitted=sample_words(fitted, pool, bound.noun),
        seen=Seen.of(bound, fitted),
    )
    options = (
        {"max_terms": max_terms, "precision": precision} if kind == "scorecard" else {"max_rules": max_rules}
    ) | ({"max_terms": max_terms} if learner is grounded else {})
    with running(client=client), threadpool_limits(1, "blas"):  # the same sums on every run
        evaluator = Evaluator(header, header.admit(bound), fitted, model)
        *smaller, rules = learner.learn(evaluator, seed=seed, **options)
        trial = Trial(rules, bound, model, smaller=smaller) if np.sum(answers >= 0) > len(fitted) else None
    return RuleSet(rules, trial)


def _own_rules(model: ScorecardModel, data: Any) -> RuleSet:
    header = replace(model.scorecard.header, student_of=model.student_of, caveat=model.caveat or None)
    rules, seen = replace(model.scorecard, header=header), header.seen.mask(data) if header.seen else None
    return RuleSet(rules, None if seen is not None and seen.all() else Trial(rules, data, model))


def _check_options(kind: str, max_rules: int, max_terms: int, precision: float | None, seed: int) -> None:
    if kind not in KINDS:
        raise InputError(f"unknown kind {kind!r}; expected grounded, scorecard or axsgc")
    for name, value, most in (("max_rules", max_rules, MAX_RULES), ("max_terms", max_terms, MAX_TERMS)):
        if not isinstance(value, Integral) or not 1 <= value <= most:
            raise InputError(f"{name} must be a whole number from 1 to {most:,}, got {value!r}")
    if precision is not None and kind != "scorecard":
        raise InputError(f"only a scorecard abstains to reach a precision; the kind is {kind}")
    if precision is not None and not (isinstance(precision, Real) and 0 < precision < 1):
        raise InputError(f"precision must be a share between 0 and 1, such as 0.99, got {precision!r}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise InputError(f"seed must be a whole number from 0 to {2**32 - 1:,}, got {seed!r}")


def _check_explained(model: Model, domain: Domain) -> None:
    if isinstance(model, Answers | OpaqueModel):
        raise InputError("axsgc rules need a frozen model to explain; ask for grounded or scorecard rules")
    if not names_features(model, domain):
        raise InputError(
            "axsgc rules need explanations made of features, which those at head scope or in the rows domain "
            "are not; ask for grounded or scorecard rules"
        )


def _pool(data: Any, nodes: Any, answers: Ints) -> Ints:
    pool = np.setdiff1d(data.targets(), data.split.test) if nodes is None else np.unique(data.targets(nodes))
    if not len(pool):
        raise InputError(f"there are no {data.noun}s to fit rules on", data.name)
    if not len(pool := pool[answers[pool] >= 0]):
        raise InputError(
            f"the teacher has no class for any {data.noun} that rules may be fitted on", data.name
        )
    return pool


def _header(model: Model, data: Any, kind: str, domain: Domain, margin: float | None) -> Header:
    is_frozen = not isinstance(model, Answers | OpaqueModel)
    header = Header(
        kind=kind,
        class_names=model.class_names,
        noun=data.noun,
        columns=data.n_features if data.feature_names == numbered(data.n_features) else None,
        encoding=model.encoding,
        tables=data.tables.layout if model.encoding and data.tables else None,
        model=model.fingerprint if is_frozen else None,
        student_of=model.student_of,
        caveat=model.caveat or None,
    )
    if data.noun != "node":
        asked = model.domain if domain == as_domain("present") else str(domain)
        captions = tuple(data.captions.items())
        return replace(header, directed=model.directed or data.is_directed, domain=asked, captions=captions)
    if domain.arrays():
        raise InputError(
            "a rule file cannot record a box with many bounds; use one pair of bounds or a radius"
        )
    setting = pose(model, data, domain, margin) if is_frozen and names_features(model, domain) else None
    given = Contract.of(data)
    normalised = model.contract.features == ROW_NORMALISED  # rows may have lost features since
    features = ROW_NORMALISED if normalised else given.features or model.contract.features
    features = None if model.encoding else features
    words = {meaning: word for word, meaning in FEATURES.items() if meaning}
    propagation, hop_weights = near_definition(model, data)
    return replace(
        header,
        features="binarized" if model.binarize else words.get(features or "", "any"),
        directed=model.directed or data.is_directed,
        weighted=model.contract.weighted if given.weighted is None else given.weighted,
        propagation=propagation,
        hop_weights=hop_weights,
        domain=str(domain),
        margin=setting.margin if setting else 0.0,
        method=setting.method if setting and kind == "axsgc" else None,
    )
