"""Which explanations rules can afford. One by pair costs as much as the values that reach its node.

Where those are many, as around hubs, a linear model is explained by whole feature, which lists none of them.
Any other is explained at fewer nodes, drawn as before, so the sample is as fair.
"""

from typing import Any

import numpy as np

from axkit.arrays import Floats
from axkit.data.propagation import propagation_matrix
from axkit.models.base import Model
from axkit.problems.domains import Domain, as_domain, in_units
from axkit.problems.kinds import Pair
from axkit.rules.language.walks import walks
from axkit.rules.model_shape import linear_weights, near_definition

#: Values that reach the average node, once for each walk. Cora has 1,000 and Amazon Photo 750,000.
USUAL_VALUES = 20_000
WHOLE_FROM = 0.25  # of that; whole features cost little fidelity, so they come sooner than a smaller sample
FEWEST = 50  # nodes, that axsgc rules are fitted or scored on whatever they cost


def loads(model: Model, graph: Any) -> Floats:
    """What each node costs to explain by pair, beside a usual one."""
    links = propagation_matrix(graph, near_definition(model, graph)[0])
    return walks(links, model.hops, np.diff(graph.features.indptr) + 1.0) / USUAL_VALUES


def _sums_features(model: Model, domain: Domain) -> bool:
    """Whether whole features are explained from their totals."""
    of_pairs = in_units(domain, "pair").kind(model.scope) is Pair and "additions" not in domain.constraints
    return of_pairs and linear_weights(model) is not None


def affordable_domain(model: Model, graph: Any, domain: str | Domain) -> Domain:
    """The domain, by whole feature if its pairs are too many and that avoids them."""
    domain = as_domain(domain)
    whole = _sums_features(model, domain) and loads(model, graph).mean() > WHOLE_FROM
    return in_units(domain, "feature") if whole else domain


def affordable_count(model: Model, graph: Any, domain: str | Domain, most: int) -> int:
    """How many nodes to explain: `most`, or as many as make the work of `most` usual ones."""
    if _sums_features(model, as_domain(domain)):  # even its pairs take a hundredth of the time of others
        return most
    return min(most, max(int(most / loads(model, graph).mean()), FEWEST))
