"""Questions about one prediction: why, why not otherwise, and what matters to it."""

from typing import Any

import numpy as np

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.explanations.results.answers import Contrast, Reason, Relevance
from axkit.models.base import Model
from axkit.problems.arguments import QUERY_SECONDS, as_index, as_seconds, one_target
from axkit.problems.domains import Domain
from axkit.problems.posing import pose
from axkit.problems.question import Question
from axkit.progress import progress
from axsolve.numerics.clock import NO_SEARCH, deadline_after
from axsolve.problem import rivals_of
from axsolve.search.relevance import Roles, roles


@progress("Searching", 1)
def why(
    model: Model,
    graph: Any,
    node: int,
    *,
    by: str | None = None,
    keep: Any = None,
    avoid: Any = None,
    costs: Any = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Reason:
    """The cheapest sufficient explanation of one node that meets some preferences, or a proof that none does.

    ``why(model, graph, node, avoid={"features": [f]}).exists`` says whether feature f can be done without.
    Unless the problem is linear the explanation is cheap, but not proved cheapest.

    Parameters
    ----------
    by : "pair" (the default), or "feature" or "node" to fix and count whole features or whole neighbours
    keep, avoid : what must be in the explanation, and what must stay free: k x 2 pairs, or a dict with lists
        under "pairs", "features", "nodes" or "hops". Text in place of an index is a name. In the domain
        edges: k x 2 edges, or lists under "edges", "nodes" (all their edges) or "hops" (the target's are 1).
    costs : factors on a pair's cost of 1, such as ``{"features": {3: 10}, "hops": {2: 5}}``
    time_limit : seconds of search; 10 by default

    See Also
    --------
    explain : defines the terms, and is much faster for many nodes
    """
    seconds = as_seconds(time_limit, QUERY_SECONDS)
    setting = pose(model, graph, domain, margin, budget=budget)
    question = Question(setting, one_target(setting.graph, node), by, keep=keep, avoid=avoid, costs=costs)
    return Reason(question, question.choices.cheapest_reason(question.costs, deadline_after(seconds)))


@progress("Searching", 1)
def why_not(
    model: Model,
    graph: Any,
    node: int,
    *,
    towards: int | str | None = None,
    by: str | None = None,
    keep: Any = None,
    costs: Any = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Contrast:
    """The cheapest change within the domain that ends one node's prediction, or a proof that none does.

    This is the contrastive explanation of Ignatiev, Narodytska, Asher and Marques-Silva (AIxIA 2020): a
    minimal set of pairs whose change alone brings the lead down to `margin` or below. With no `costs`, the
    domains edges and nodes give the fewest deletions. Otherwise only a linear model's is proved cheapest.

    Parameters
    ----------
    towards : a class that must then lead every other by more than `margin`. Values go to the ends of their
        intervals, and if only values in between would do, the answer is undecided. Without a linear model
        the change is tried along the gradient.
    keep : what must not change; see `why`, also for `by`, `costs` and `time_limit`
    """
    seconds = as_seconds(time_limit, QUERY_SECONDS)
    setting = pose(model, graph, domain, margin, budget=budget)
    target = one_target(graph := setting.graph, node)
    question = Question(setting, target, by, keep=keep, costs=costs, keep_whole=False)
    choices, deadline = question.choices, deadline_after(seconds)
    if towards is None:
        return Contrast(question, choices.cheapest_change(question.costs, deadline))
    goal, prediction = as_index(towards, model.class_names, "class"), setting.predictions[target]
    if goal == prediction:
        raise InputError(f"{graph.noun} {graph.ids[target]!r} already has class {model.class_names[goal]!r}")
    if "additions" in setting.domain.constraints:
        raise InputError("towards counts every change, so it needs another domain; boolean allows additions")
    rival = rivals_of(prediction, model.n_classes).tolist().index(goal)

    def wins(point: Floats) -> bool:
        logits, winner = setting.witness(question.problem, question.variables, point).replay()
        return winner == goal and logits[goal] - np.delete(logits, goal).max() > setting.margin

    return Contrast(question, *choices.change_towards(rival, question.costs, deadline, wins), goal)


@progress("Searching", 1)
def relevance(
    model: Model,
    graph: Any,
    node: int,
    *,
    of: Any = None,
    by: str | None = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Relevance:
    """Which pairs are in every minimal explanation of one node (necessary), in some (relevant), or in none.

    Relevancy is NP-hard, so some may be left undecided. A relevant pair need not be important: it is enough
    that one minimal explanation, of any size, needs it.

    Parameters
    ----------
    of : ask only about these, given as `keep` is in `why`; see there for `by` and `time_limit`
    """
    seconds = as_seconds(time_limit, QUERY_SECONDS)
    setting = pose(model, graph, domain, margin, budget=budget)
    question = Question(setting, one_target(setting.graph, node), by)
    every = np.ones(len(question.units), bool)
    asked = every if of is None else question.touched(question.selected(of, "of"))
    deadline = deadline_after(seconds)
    first = question.choices.cheapest_reason(question.costs, NO_SEARCH)
    if not first:
        settled = every & (first.exists is False)
        return Relevance(question, asked, first.exists, Roles(~every, settled, ~every, settled))
    return Relevance(question, asked, True, roles(question.choices, first.fixed, asked, deadline))
