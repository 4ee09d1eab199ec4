"""From a decision tree to a DNF for each class, whatever the tree's conditions are about."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from axkit.arrays import Ints
from axkit.rules.language.classifier import budgets
from axkit.rules.language.conditions import Condition, Rule
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Quantity
from axkit.rules.logic import simplified


class Branch(NamedTuple):
    condition: Condition
    yes: "Tree"
    no: "Tree"


Tree = Branch | int  # a leaf is a class index


def _paths(tree: Tree) -> list[tuple[int, tuple[Condition, ...]]]:
    """Each leaf's class and conditions.

    The side with fewer leaves comes first, so that a first-match list repeats its condition least often.
    A path starts with the conditions that such a list keeps.
    """
    if not isinstance(tree, Branch):
        return [(tree, ())]
    condition, first, second = tree.condition, _paths(tree.yes), _paths(tree.no)
    if len({label for label, _ in first + second}) == 1:
        return [(first[0][0], ())]
    if len(first) > len(second):
        condition, first, second = ~condition, second, first
    return [(label, (condition, *path)) for label, path in first] + [
        (label, (*path, ~condition)) for label, path in second
    ]


def tree_rules(tree: Tree, header: Header) -> Dnf:
    """The tree's function with no redundant rule or condition."""
    paths = _paths(tree)
    rules = [Rule(str(place), header.class_names[label], path) for place, (label, path) in enumerate(paths)]
    kept = simplified(Dnf(header, sorted(rules, key=lambda rule: paths[int(rule.id)][0])))
    ids = {old: f"R{new}" for new, old in enumerate(sorted((rule.id for rule in kept), key=int), 1)}
    return Dnf(header, [Rule(ids[rule.id], rule.class_name, rule.conditions) for rule in kept])


def fitted_trees(
    columns: Any, quantity: Callable[[int], Quantity], labels: Ints, most: int, *, seed: int, **options: Any
) -> Iterator[Tree]:
    """Ever larger trees of up to `most` leaves over columns of flags or counts, one for each budget.

    `quantity` says what a column holds. `options` go to scikit-learn's DecisionTreeClassifier.
    """
    from sklearn.tree import DecisionTreeClassifier

    fitted = DecisionTreeClassifier(max_leaf_nodes=max(most, 2), random_state=seed, **options).fit(
        columns, labels
    )
    nodes = fitted.tree_

    def subtree(node: int, leaves: int) -> Tree:
        # Grown best first, a tree's first 2 * leaves - 1 nodes are the tree with that many leaves.
        below, above = nodes.children_left[node], nodes.children_right[node]
        if not 0 < above < 2 * leaves - 1:
            return int(fitted.classes_[nodes.value[node].argmax()])
        condition = Condition.of(quantity(int(nodes.feature[node])), ">", nodes.threshold[node])
        return Branch(condition, subtree(above, leaves), subtree(below, leaves))

    return (subtree(0, leaves) for leaves in budgets(most, 4))
