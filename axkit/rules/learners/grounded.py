"""Grounded rules: a decision tree over short signed sums of propagated features.

The tree grows by exceptions: "if this sum is high, class c; else as before" goes in wherever it gains most.
That keeps it close to a list, so its first-match form is short. Between insertions each test is refitted with
the rest held fixed, as in tree alternating optimisation (Carreira-Perpinan and Tavallali 2018).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from axkit.progress import progress
from axkit.rules.language.classifier import budgets
from axkit.rules.language.conditions import Condition
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.learners.examples import Examples, examples
from axkit.rules.learners.sum_search import SumSearch, Test
from axkit.rules.learners.trees import Branch, Tree, tree_rules

MOST_FITTED = 20_000
EXAMPLES = 60_000
VOCABULARY = 500
CONDITIONS_PER_RULE = 1.55  # in the first-match form
TRIES = 4  # exceptions tried for each one inserted
LEAST_GAIN = 2e-4  # the share of the examples that a rule must put right
REFIT_EVERY = 8  # insertions
ROUNDS = 4  # of replacing the weakest rules, at the end
PATIENCE = 8  # failed insertions in a row before growth stops

Mask = NDArray[np.bool_]


@dataclass(eq=False)
class _Node:
    """A leaf, or with a test a branch."""

    label: int
    test: Test | None = None
    passes: Mask = None  # type: ignore[assignment]
    sides: tuple["_Node", ...] = ()  # yes, no
    right: Mask = None  # type: ignore[assignment]  # the examples that this subtree would get right


class _Grower:
    def __init__(self, levels: NDArray[np.int8], labels: NDArray[np.intp], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.search, self.labels = SumSearch(levels, self.rng), labels
        self.root = self._leaf(int(np.bincount(labels).argmax()))

    def _leaf(self, label: int) -> _Node:
        return _Node(label, right=self.labels == label)

    def walk(self) -> Iterator[tuple[_Node, Mask, int]]:
        """Each node from the top down, the examples that reach it, and the tests they passed on the way."""
        stack = [(self.root, np.ones(len(self.labels), bool), 0)]
        while stack:
            yield (top := stack.pop())
            node, reach, passed = top
            if node.sides:
                stack += [
                    (node.sides[1], reach & ~node.passes, passed),
                    (node.sides[0], reach & node.passes, passed + 1),
                ]

    def _update(self) -> None:
        for node, _, _ in reversed(list(self.walk())):
            if node.sides:
                node.right = (node.passes & node.sides[0].right) | (~node.passes & node.sides[1].right)

    def _set(self, node: _Node, test: Test) -> None:
        node.test, node.passes = test, self.search.sums(test.terms) >= test.cut

    def leaves(self) -> list[int]:
        """For each leaf, its conditions in the first-match form."""
        return [passed for node, _, passed in self.walk() if not node.sides]

    def insert(self, spare: float) -> bool:
        """Add the best of a few exceptions, with at most `spare` conditions beyond its own."""
        places = [place for place in self.walk() if place[2] <= spare]
        n_classes = self.labels.max() + 1
        missed = np.array(
            [np.bincount(self.labels[reach & ~node.right], minlength=n_classes) for node, reach, _ in places]
        )
        at_risk = np.array([np.count_nonzero(reach & node.right) for node, reach, _ in places])
        promise = (missed * (missed / (1 + missed + at_risk[:, None])) ** 0.5).ravel() ** 2
        if not promise.any():
            return False
        options = []
        for choice in self.rng.choice(
            len(promise), min(TRIES, int(np.count_nonzero(promise))), False, promise / promise.sum()
        ):
            (node, reach, passed), label = places[choice // n_classes], int(choice % n_classes)
            test = self.search.best(reach * ((self.labels == label).view(np.int8) - node.right))
            options.append((test.gain / (1 + passed), test, node, label))
        _, test, node, label = max(options, key=lambda option: option[0])
        if test.gain <= LEAST_GAIN * len(self.labels):
            return False
        node.sides = self._leaf(label), _Node(**vars(node))
        self._set(node, test)
        self._update()
        return True

    def grow(self, budget: int, most: int) -> None:
        """Insert until there are `budget` leaves, keeping conditions in hand for `most`."""
        failures = 0
        while len(leaves := self.leaves()) < budget and failures < PATIENCE:
            spare = CONDITIONS_PER_RULE * most - sum(leaves) - (most - len(leaves))
            failures = 0 if self.insert(spare) else failures + 1
            if not failures and len(leaves) % REFIT_EVERY == REFIT_EVERY // 2:
                self.refit()
        self.refit()

    def drop_weakest(self) -> None:
        """Remove the exception that puts least right."""
        worth = {
            node: np.count_nonzero(reach & node.right) - np.count_nonzero(reach & node.sides[1].right)
            for node, reach, _ in self.walk()
            if node.sides and not node.sides[0].sides
        }
        if worth:
            weakest = min(worth, key=worth.__getitem__)
            vars(weakest).update(vars(weakest.sides[1]))
            self._update()

    def refit(self) -> None:
        """Improve each test and leaf in turn."""
        for node, reach, _ in self.walk():
            if node.test is not None:
                gains = reach * (node.sides[0].right.view(np.int8) - node.sides[1].right)
                self._set(node, self.search.best(gains, node.test.terms))
            elif reach.any():
                node.label = int(np.bincount(self.labels[reach]).argmax())
                node.right = self.labels == node.label
        self._update()


def _step(values: NDArray[np.float32]) -> float:
    """A round number to count the values in, which leaves room for sums."""
    large = np.quantile(abs(values[:5_000]).max(axis=1), 0.75)
    wanted = float(large) / 40 or 1.0
    power = 10 ** np.floor(np.log10(wanted))
    return float(min(power * np.array([1, 2, 4, 10]), key=lambda step: abs(np.log(step / wanted))))


def _tree(node: _Node, evaluator: Evaluator, found: Examples, step: float) -> Tree:
    if node.test is None:
        return node.label
    terms = sorted(node.test.terms, key=lambda term: -term[1])
    flip = terms[0][1]  # a sum of negative terms reads better turned round
    unit = min((found.units[at] for at, _ in terms), key=lambda each: abs(np.log(each)))  # becomes 1
    weights = [(at, float(f"{flip * sign * found.units[at] / unit:.1g}")) for at, sign in terms]
    threshold = float(f"{flip * (node.test.cut - 0.5) * step / unit:.4g}")
    threshold = float(f"{threshold + sum(weight * found.shifts[at] for at, weight in weights):.15g}")
    condition = Condition.of(found.near(evaluator, weights), ">=" if flip > 0 else "<", threshold)
    return Branch(condition, *(_tree(side, evaluator, found, step) for side in node.sides))


def learn(evaluator: Evaluator, *, max_rules: int, seed: int) -> list[Dnf]:
    found = examples(evaluator, EXAMPLES, VOCABULARY, seed)
    step = _step(found.values)
    levels = np.clip(np.rint(found.values / np.float32(step)), -127, 127).astype(np.int8)
    grower = _Grower(levels, found.logits.argmax(axis=1), seed)
    results, sizes = [], budgets(max_rules, 4)
    with progress("Growing rules", len(sizes) + ROUNDS) as advance:
        for budget in sizes:
            grower.grow(budget, max_rules)
            for _ in range(ROUNDS * (budget == max_rules)):
                for _ in range(len(grower.leaves()) // REFIT_EVERY):
                    grower.drop_weakest()
                grower.grow(budget, max_rules)
                advance(1)
            results.append(tree_rules(_tree(grower.root, evaluator, found, step), evaluator.header))
            advance(1)
    return results
