"""Rules for a graph classifier: a first-match list over counts of the substructures that its proofs keep."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.collection import GraphCollection
from axkit.explanations.asking.explaining import explain
from axkit.explanations.parts import part_of, side_by_side
from axkit.models.answers import Answers
from axkit.models.opaque import OpaqueModel
from axkit.problems.posing import pose
from axkit.problems.setting import Setting
from axkit.progress import progress
from axkit.rules.language.classifier import budgets
from axkit.rules.language.conditions import Condition, Rule
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.substructures import MAX_DEPTH, Nodes, Subtree, colourings, counts, roots_of
from axkit.rules.learners.covering import Mask
from axkit.rules.learners.lists import Entry, ListLearner

MOST_FITTED = 10_000
SUPPORT = 0.005  # the share of the graphs that must have a substructure
MOST_CANDIDATES = 1_500
MOST_EXPLAINED, LARGEST_EXPLAINED = 200, 24  # graphs, and nodes in one; the solvers limit their work on each
_MOST_LISTED = 3  # neighbours before "..."
_COST_UNKEPT = 2  # times the price of a condition
_COST_DEEP = 3


def learn(evaluator: Evaluator, *, max_rules: int, seed: int) -> list[Dnf]:
    """Ever longer lists. Nothing here is random."""
    model, header = evaluator.own_model(), evaluator.header
    labels, data = model.predict(evaluator.data)[evaluator.targets], evaluator.data.subset(evaluator.targets)
    vocabulary = _candidates(data)
    table = counts(data, roots_of(data, vocabulary))
    costs = np.array([_COST_DEEP if one.depth > 1 else 1.0 for one in vocabulary])
    setting = None if isinstance(model, Answers | OpaqueModel) else pose(model, evaluator.data, header.domain)
    if setting and setting.knows == Setting.knows:  # to explain by running would take too long
        graphs = (
            np.flatnonzero(data.sizes) if setting.scope == "head" else _witnesses(table, labels, data.sizes)
        )
        kept = _kept(setting, evaluator.targets[graphs], vocabulary)
        costs[~kept & np.array([one.depth > 0 for one in vocabulary], bool)] *= _COST_UNKEPT
    learner = ListLearner(sparse.csc_array(table), costs, labels)

    def condition(test: int) -> Condition:
        column, operator, threshold = learner.condition(test)
        return Condition.of(Nodes(vocabulary[column]), operator, threshold)

    def rules(entries: list[Entry]) -> Dnf:
        named = [
            Rule(f"R{at}", header.class_names[label], tuple(map(condition, tests)))
            for at, (label, tests) in enumerate([*entries, Entry(learner.rest, ())], 1)
        ]
        return Dnf(header, named, ordered=True)

    by_size = {}
    with progress("Fitting rules", max_rules) as advance:
        for entries in learner.lists(max_rules - 1):
            by_size[len(entries) + 1] = entries
            advance(1)
    return [rules(by_size[size]) for size in budgets(len(entries) + 1, 2) if size in by_size]


def _opened(subtree: Subtree) -> Iterator[Subtree]:
    """The substructures that name only a few of these neighbours."""
    copies = Counter(subtree.branches)
    some = [branch for branch, count in copies.items() for _ in range(min(count, _MOST_LISTED))]
    for size in range(1, _MOST_LISTED + 1):
        yield from (Subtree.of(subtree.root, chosen, open=True) for chosen in set(combinations(some, size)))


def _candidates(data: GraphCollection) -> list[Subtree]:
    """The substructures that enough graphs have, the simple first, whatever the order of the nodes."""
    graphs_with: dict[Subtree, set[int]] = {}
    for depth, (subtrees, colours) in enumerate(colourings(data, MAX_DEPTH)):
        holders = sparse.csr_array(
            (np.ones(data.n_nodes), (colours, data.graph_of)), (len(subtrees), len(data))
        )
        for subtree, graphs in zip(subtrees, np.split(holders.indices, holders.indptr[1:-1]), strict=True):
            for one in [subtree, *(_opened(subtree) if depth == 1 else ())]:
                graphs_with.setdefault(one, set()).update(graphs.tolist())
    common = [one for one, graphs in graphs_with.items() if len(graphs) >= max(SUPPORT * len(data), 1)]
    common.sort(key=lambda one: (one.depth, -len(graphs_with[one]), str(one)))
    return sorted(common[:MOST_CANDIDATES], key=lambda one: (one.depth, len(one.branches or ()), str(one)))


def _witnesses(table: sparse.csr_array, labels: Ints, sizes: Ints) -> Ints:
    """For each telling substructure, the smallest graph that has it and the class that it points to."""
    has, classes = sparse.csc_array(table > 0), np.unique(labels)
    shares = np.array([(labels == label) @ (has * 1.0) / np.sum(labels == label) for label in classes])
    leaning = (shares - shares.mean(axis=0)) / np.sqrt(shares.mean(axis=0))
    chosen: dict[int, None] = {}
    for column in np.argsort(-leaning.max(axis=0), kind="stable"):
        graphs = np.sort(has.indices[slice(*has.indptr[column : column + 2])])
        graphs = graphs[
            (labels[graphs] == classes[leaning[:, column].argmax()]) & (sizes[graphs] <= LARGEST_EXPLAINED)
        ]
        if len(graphs):
            chosen[graphs[sizes[graphs].argmin()]] = None
    return np.array(list(chosen)[:MOST_EXPLAINED], int)


def _kept(setting: Setting, graphs: Ints, vocabulary: list[Subtree]) -> Mask:
    """Which substructures lie in the explanation of one of these graphs. All, if nothing is kept."""
    found = explain(setting.model, setting.graph, graphs, domain=setting.domain)
    parts = [part_of(setting, target, own.members()) for target, own in found.sets()]
    if not any(part.nodes.any() for part in parts):
        return np.ones(len(vocabulary), bool)
    whole, kept = setting.graph.subset(graphs), side_by_side(parts)
    roots = roots_of(whole, vocabulary)
    if setting.scope != "head":  # where a kept embedding brings its surroundings
        roots = roots * roots_of(whole.replace(adjacency=kept.adjacency), vocabulary)
    return kept.nodes @ roots > 0
