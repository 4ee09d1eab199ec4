"""Every subset of a small question, tried in turn."""

from itertools import chain, combinations

import numpy as np

import axkit
from tests.support.oracle import Oracle, domain_and_ends, fractions, random_graph, random_model


def subsets(things):
    things = sorted(things)
    return map(frozenset, chain.from_iterable(combinations(things, k) for k in range(len(things) + 1)))


def least(family):
    """The sets of a family that hold no other."""
    return {one for one in family if not any(other < one for other in family)}


class Case:
    """A random linear model, graph and domain, and the worst margin at node 0 for any fixed pairs."""

    def __init__(self, seed, name, n_nodes=3, n_features=2):
        self.random = random = np.random.default_rng([seed, *name.encode()])
        ties = seed % 2 == 1
        self.graph = random_graph(random, n_nodes, n_features, real=name != "boolean" and not ties)
        if seed % 4 < 3:  # more variables, and so more explanations
            features = self.graph.features.toarray()
            features[(features == 0) & (random.random(features.shape) < 0.6)] = 1
            self.graph = axkit.Graph(
                self.graph.adjacency.toarray() + np.eye(n_nodes, k=-1) + np.eye(n_nodes, k=1), features
            )
        self.model = random_model(random, n_features, ties)
        plain, _, count = name.partition("+")
        domain, self.ends = domain_and_ends(plain, self.graph, random)
        self.margin, self.additions = random.choice([0, 0, 0.25]), int(count or 0)
        self.options = {"domain": name if count else domain, "margin": self.margin}
        self.oracle = oracle = Oracle(self.model, self.graph, 0)
        self.pairs = frozenset(np.ndindex(n_nodes, n_features))
        self._rivals = []
        for rival in np.delete(np.arange(self.model.n_classes), oracle.prediction):
            slopes = np.outer(oracle.row, oracle.weights[:, oracle.prediction] - oracle.weights[:, rival])
            value, logits = fractions(oracle.features), oracle.logits(oracle.features)
            loss = np.maximum(*(slopes * (value - fractions(end)) for end in self.ends))
            absent = [-slope for slope in slopes[oracle.features == 0]]
            added = max(sum(each) for k in range(self.additions + 1) for each in combinations(absent, k))
            self._rivals.append((logits[oracle.prediction] - logits[rival] - added, loss))

    def ask(self, query, *arguments, **options):
        return query(self.model, self.graph, 0, *arguments, **self.options, **options)

    def worst(self, fixed):
        return min(lead - sum(loss[pair] for pair in self.pairs - fixed) for lead, loss in self._rivals)

    def suffices(self, fixed):
        return bool(self.worst(frozenset(fixed)) > self.margin)

    def units(self, by):
        """The pairs of each unit."""
        label = {"pair": lambda pair: pair, "node": lambda pair: pair[0], "feature": lambda pair: pair[1]}[by]
        return {label(pair): {p for p in self.pairs if label(p) == label(pair)} for pair in self.pairs}

    def explanations(self, by):
        """Every AXp and every contrastive explanation."""
        units = self.units(by)
        holds = {s: self.suffices(set().union(*map(units.get, s))) for s in subsets(units)}
        return least([s for s in holds if holds[s]]), least(
            [frozenset(units) - s for s in holds if not holds[s]]
        )

    def allows(self, changed, fixed):
        """Whether a feature matrix is in the domain and agrees with the fixed pairs."""
        features = self.oracle.features
        outside = (changed < np.minimum(*self.ends)) | (changed > np.maximum(*self.ends))
        additions = outside.sum() <= self.additions and np.all((changed - features)[outside] == 1)
        return additions and all(changed[p] == features[p] or outside[p] for p in fixed)
