"""From a model to global rules."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from axkit.arrays import Ints
from axkit.data.contract import ROW_NORMALISED, Contract
from axkit.data.dataset import numbered
from axkit.errors import InputError
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Domain, as_domain
from axkit.problems.posing import pose
from axkit.problems.running import running
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.header import FEATURES, KINDS, Header, Seen
from axkit.rules.learners import axsgc, grounded, rare_classes, scorecard, substructures
from axkit.rules.learners.model_shape import names_features, near_definition
from axkit.rules.ruleset import RuleSet
from axkit.rules.scoring.trial import Trial, sample_words, sampled

MAX_RULES = 256
MAX_TERMS = 2_000
_LEARNERS: dict[str, Any] = {"axsgc": axsgc, "grounded": grounded, "scorecard": scorecard}


def extract_rules(
    model: Model,
    graph: Any,
    kind: str | None = "grounded",
    *,
    nodes: Any = None,
    max_rules: int = 64,
    max_terms: int = 300,
    precision: float | None = None,
    domain: str | Domain = "present",
    margin: float | None = None,
    seed: int = 0,
    client: Any = None,
) -> RuleSet:
    """Rules that imitate the model. They are measured, not proved: see ``rules.held_out``.

    Parameters
    ----------
    kind : "grounded" is a DNF over the data. "scorecard" is a short weighted sum for each class.
        "axsgc" is a DNF over what the model's explanations hold, and needs the model to run.
    nodes : the targets that the rules may be fitted and tuned on; by default all but the test split.
        Of very many, a sample is taken, which spares rare classes.
    max_rules : the most conjunctions in a DNF
    max_terms : the most features that grounded rules or a scorecard name, counting repeats
    precision : a scorecard abstains on close calls until it agrees this often with the model
    domain, margin : those of the explanations, as in `axkit.explain`
    client : a Dask client, on which the explanations are then computed
    """
    kind = kind or "grounded"
    _check_options(kind, max_rules, max_terms, precision, seed)
    bound = checked_model(model).bind(graph)
    if bound.noun == "graph" and kind != "grounded":
        raise InputError(f"rules for a graph classifier are grounded, not {kind}")
    learner = _LEARNERS[kind] if bound.noun == "node" else substructures
    pool = _pool(bound, nodes)
    fitted = sampled(pool, learner.MOST_FITTED, seed, rare_classes.weights(model.predict(bound)[pool]))
    header = replace(
        _header(model, bound, kind, as_domain(domain), margin),
        fitted=sample_words(fitted, pool, bound.noun),
        seen=Seen.of(bound, fitted),
    )
    options = (
        {"max_terms": max_terms, "precision": precision} if kind == "scorecard" else {"max_rules": max_rules}
    ) | ({"max_terms": max_terms} if learner is grounded else {})
    with running(client=client), threadpool_limits(1, "blas"):  # the same sums on every run
        evaluator = Evaluator(header, header.admit(bound), fitted, model)
        *smaller, rules = learner.learn(evaluator, seed=seed, **options)
        trial = Trial(rules, bound, model, smaller=smaller) if len(fitted) < bound.n_targets else None
    return RuleSet(rules, trial)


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


def _pool(data: Any, nodes: Any) -> Ints:
    pool = np.setdiff1d(data.targets(), data.split.test) if nodes is None else np.unique(data.targets(nodes))
    if not len(pool):
        raise InputError(f"there are no {data.noun}s to fit rules on", data.name)
    return pool


def _header(model: Model, data: Any, kind: str, domain: Domain, margin: float | None) -> Header:
    header = Header(
        kind=kind,
        class_names=model.class_names,
        noun=data.noun,
        columns=data.n_features if data.feature_names == numbered(data.n_features) else None,
        encoding=model.encoding,
        tables=data.tables.layout if model.encoding and data.tables else None,
        model=model.fingerprint,
        student_of=model.student_of,
        caveat=model.caveat or None,
    )
    if data.noun != "node":
        return header
    if domain.arrays():
        raise InputError(
            "a rule file cannot record a box with many bounds; use one pair of bounds or a radius"
        )
    if kind == "axsgc" and not names_features(model, domain):
        raise InputError(
            "axsgc rules need explanations made of features, which those at head scope or in the rows domain "
            "are not; ask for grounded or scorecard rules"
        )
    setting = pose(model, data, domain, margin) if names_features(model, domain) else None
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
