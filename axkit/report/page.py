"""One self-contained HTML page about a model, its rules and some of its explanations."""

from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.given import as_graph
from axkit.drawing.page import Report, figure_section
from axkit.drawing.pictures import hop_weight_bars
from axkit.errors import InputError
from axkit.explanations.asking.explaining import explain
from axkit.explanations.asking.queries import why_not
from axkit.explanations.display.drawings import is_structural
from axkit.explanations.display.html import explanations_section
from axkit.explanations.wording.common import student_note
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.posing import pose
from axkit.problems.setting import Setting
from axkit.report.substructures import substructures_section
from axkit.rules.affordable import loads
from axkit.rules.extraction import extract_rules
from axkit.rules.html import rules_section
from axkit.rules.ruleset import RuleSet, checked_rules
from axkit.rules.scoring.results import Score

MAX_NODES = 100
_USUAL_NODES = 4
_CONTRAST_SECONDS = 2.0


def make_report(
    model: Model,
    graph: Any,
    *,
    nodes: Any = None,
    rules: RuleSet | Sequence[RuleSet] | None = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Report:
    """A page with the model's rules, and some explanations drawn and verified.

    In the domains edges, nodes and observed, each comes with the least change found that ends the lead.

    Parameters
    ----------
    nodes : the targets to draw, at most 100; by default a test target from each of the four largest classes,
        away from hubs if there is one
    rules : one rule set or several; by default those of `extract_rules`
    domain, budget, margin, time_limit : as in `explain`
    """
    graph = as_graph(graph)
    setting = pose(model, graph, domain, margin, budget=budget)
    asked: dict[str, Any] = {"domain": setting.domain, "margin": margin}
    targets, choice = _examples(setting) if nodes is None else (graph.targets(nodes), [])
    if len(targets) > MAX_NODES:
        raise InputError(f"a report draws at most {MAX_NODES} {graph.noun}s, got {len(targets):,}")
    explanations = explain(model, graph, targets, time_limit=time_limit, **asked)
    contrasts = {
        target: why_not(model, graph, target, time_limit=time_limit or _CONTRAST_SECONDS, **asked)
        for target, found in explanations.sets()
        if (is_structural(setting) or setting.domain == "observed") and found.size > 0
    }
    if rules is None:  # ordered, as that form is shorter
        rules = extract_rules(model, graph, **({} if is_structural(setting) else asked)).as_ordered()
    rule_sets = list(map(checked_rules, rules if isinstance(rules, list | tuple) else [rules]))
    return Report(
        f"{model.title or type(model).__name__} on {'/'.join(Path(graph.name).parts[-2:])}",
        [
            explanations_section(setting, explanations.sets(), time_limit, contrasts),
            substructures_section(setting, time_limit) if graph.noun == "graph" else "",
            *(rules_section(each.classifier, _score(each, model, graph), graph) for each in rule_sets),
            *starmap(figure_section, _model_figures(model).items()),
        ],
        [
            repr(model)[1:-1].removesuffix(f". {model.caveat}"),
            repr(graph)[1:-1],
            *choice,
            *student_note(setting, targets),
        ],
        model.caveat,
    )


def _examples(setting: Setting) -> tuple[Ints, list[str]]:
    """A test target from each large class, and a sentence if larger ones were passed over.

    Where there is one, it is a target that needs some edge, and has a neighbourhood of usual size.
    """
    graph, predictions = setting.graph, setting.predictions
    pool = graph.split.test if len(graph.split.test) else graph.targets()
    needless = np.zeros(len(pool), bool)
    if is_structural(setting):
        alone = setting.model.classify(
            setting.bound.replace(adjacency=sparse.csr_array(graph.adjacency.shape))
        )
        needless = alone[1][pool] == predictions[pool]

    def firsts(*keys: Any) -> Ints:
        ranked = pool[np.lexsort(keys)]
        _, first, counts = np.unique(predictions[ranked], return_index=True, return_counts=True)
        return ranked[first[np.argsort(-counts, kind="stable")[:_USUAL_NODES]]]

    usual = firsts(needless)
    if graph.noun != "node":
        return usual, []
    small = firsts(np.maximum(loads(setting.model, setting.bound)[pool], 1), needless)
    note = "The examples are chosen for their small neighbourhoods; other explanations can be far longer."
    return small, [note] * (not np.array_equal(small, usual))


def _score(rules: RuleSet, model: Model, graph: Any) -> Score | None:
    """The score from extraction, which has the refitted curve, if it is of this model and graph."""
    seen = rules.header.seen.mask(graph) if rules.header.seen else None
    if seen is not None and seen.all():
        return None  # nothing is held out
    same = (
        rules.trial
        and rules.header.model == model.fingerprint
        and rules.trial.evaluator.data.fingerprint == model.bind(graph).fingerprint
    )
    return (same and rules.held_out) or rules.score(graph, model)


def _model_figures(model: Model) -> dict[str, Any]:
    figures = model.figures()
    if model.layers and np.count_nonzero(weights := model.layers[-1].hop_weights) > 1:
        figures.setdefault("Hop weights", hop_weight_bars({"hop weights": weights.tolist()}))
    return figures
