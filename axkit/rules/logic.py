"""Reasoning about rules with a SAT solver.

An atom says that a quantity reaches a cut. Cuts on one quantity imply each other; different quantities are
taken as independent. So what is proved here holds on all data, but a satisfying assignment need not be one
that any node has.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, count

from axkit.rules.language.conditions import Condition, Rule
from axkit.rules.language.dnf import Dnf


class Encoding:
    """Conditions and rules as literals of one incremental solver."""

    def __init__(self) -> None:
        from pysat.solvers import Solver

        self._solver = Solver(name="minisat22")
        self._fresh = count(1)
        self._cuts: dict[Hashable, list[tuple[float, int]]] = defaultdict(list)
        self._gates: dict[frozenset[int], int] = {}
        self.true = self.all_of([])

    def literal(self, condition: Condition, meaning: Hashable = None) -> int:
        """The literal of a condition. Quantities with different meanings share no atoms."""
        cuts = self._cuts[condition.quantity, meaning]
        place = bisect(cuts, (condition.cut, 0))
        if place == len(cuts) or cuts[place][0] != condition.cut:
            cuts.insert(place, (condition.cut, next(self._fresh)))
            for higher in range(max(place, 1), min(place + 2, len(cuts))):
                self._solver.add_clause([-cuts[higher][1], cuts[higher - 1][1]])
        return cuts[place][1] if condition.above else -cuts[place][1]

    def all_of(self, literals: Iterable[int]) -> int:
        """A literal that is true exactly when all of these are."""
        if (key := frozenset(literals)) not in self._gates:
            gate = self._gates[key] = next(self._fresh)
            self._solver.add_clause([gate, *(-literal for literal in key)])
            for literal in key:
                self._solver.add_clause([-gate, literal])
        return self._gates[key]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-literal for literal in literals)

    def fires(self, rule: Rule) -> int:
        return self.all_of(map(self.literal, rule.conditions))

    def first_match(self, rules: Sequence[Rule], fires: Sequence[int]) -> dict[str, int]:
        """For each class, a literal that is true when the first rule to fire gives that class."""
        deciding: dict[str, list[int]] = defaultdict(list)
        none_yet = self.true
        for rule, fired in zip(rules, fires, strict=True):
            deciding[rule.class_name].append(self.all_of([none_yet, fired]))
            none_yet = self.all_of([none_yet, -fired])
        return {name: self.any_of(literals) for name, literals in deciding.items()}

    def possible(self, *literals: int) -> bool:
        return bool(self._solver.solve(assumptions=literals))

    def witness(self, goal: int, atoms: Iterable[int], facts: Iterable[int] = ()) -> list[int] | None:
        """A minimal choice of these atoms or their negations that agrees with `facts` and forces `goal`."""
        if not self.possible(goal, *facts):
            return None
        true = set(self._solver.get_model())
        chosen = [atom if atom in true else -atom for atom in sorted(set(map(abs, atoms)))]
        for literal in chosen[::-1]:
            if not self.possible(-goal, *(rest := [other for other in chosen if other != literal])):
                chosen = rest
        return chosen


def _widened(rule: Rule, encoding: Encoding, harmful: Sequence[int]) -> Rule:
    """The rule without the conditions it can lose and still never fire together with all of `harmful`."""
    kept = {encoding.literal(condition): condition for condition in rule.conditions}
    for literal in list(kept)[::-1]:
        if not encoding.possible(*harmful, *(other for other in kept if other != literal)):
            del kept[literal]
    return replace(rule, conditions=tuple(kept.values()))


def _simplified_formulas(rules: Sequence[Rule]) -> list[Rule]:
    """Each class's formula as an irredundant disjunction of prime implicants."""
    result = []
    for name in dict.fromkeys(rule.class_name for rule in rules):
        encoding = Encoding()
        own = [rule for rule in rules if rule.class_name == name and encoding.possible(encoding.fires(rule))]
        formula = encoding.any_of(map(encoding.fires, own))
        primes = [_widened(rule, encoding, [-formula]) for rule in own]
        fires = dict(enumerate(map(encoding.fires, primes)))
        for position in sorted(fires, key=lambda position: (-primes[position].size, -position)):
            others = (-fired for other, fired in fires.items() if other != position)
            if not encoding.possible(fires[position], *others):
                del fires[position]
        result += [primes[position] for position in fires]
    return result


def _simplified_list(rules: Sequence[Rule]) -> list[Rule]:
    """A first-match list with the same function, from which no rule or condition can be dropped."""
    encoding = Encoding()
    gives = encoding.first_match(rules, [encoding.fires(rule) for rule in rules])

    def step(rules: list[Rule]) -> list[Rule]:
        wide: list[Rule] = []
        unmatched = [encoding.true]  # no rule before this position fires
        for rule in rules:
            if encoding.possible(unmatched[-1], encoding.fires(rule)):
                wide.append(_widened(rule, encoding, [unmatched[-1], -gives[rule.class_name]]))
                unmatched.append(encoding.all_of([unmatched[-1], -encoding.fires(wide[-1])]))
        needed: list[Rule] = []
        later = dict.fromkeys(gives, -encoding.true)  # the rules kept after this position give the class
        for rule, reached in zip(wide[::-1], unmatched[-2::-1], strict=True):
            fired = encoding.fires(rule)
            if encoding.possible(reached, fired, -later[rule.class_name]):
                needed.append(rule)
                for name, literal in later.items():
                    same = name == rule.class_name
                    later[name] = (
                        encoding.any_of([fired, literal]) if same else encoding.all_of([-fired, literal])
                    )
        return needed[::-1]

    current = list(rules)
    while (following := step(current)) != current:
        current = following
    return current


def simplified(dnf: Dnf) -> Dnf:
    """The same function without subsumed rules and redundant conditions."""
    return replace(dnf, rules=(_simplified_list if dnf.ordered else _simplified_formulas)(dnf.rules))


def as_ordered(dnf: Dnf) -> Dnf:
    """The same function as a first-match list, where conditions that earlier rules settle drop out."""
    if dnf.ordered:
        return dnf
    # Without overlaps any order will do, and learners number their rules in the one that saves most.
    rules = dnf.rules if overlaps(dnf.rules) else sorted(dnf, key=_number)
    return replace(dnf, rules=_simplified_list(rules), ordered=True)


def _number(rule: Rule) -> tuple[int, str]:
    digits = re.sub(r"\D", "", rule.id)
    return len(digits), digits


def overlaps(rules: Sequence[Rule]) -> list[tuple[str, str]]:
    """The ids of rules of different classes that can fire together."""
    encoding = Encoding()
    return [
        (one.id, other.id)
        for (one, first), (other, second) in combinations([(rule, encoding.fires(rule)) for rule in rules], 2)
        if one.class_name != other.class_name and encoding.possible(first, second)
    ]


def gap(rules: Sequence[Rule]) -> tuple[Condition, ...] | None:
    """Conditions under which no rule fires, if there are any."""
    encoding = Encoding()
    conditions = {encoding.literal(c): c for rule in rules for each in rule.conditions for c in (each, ~each)}
    found = encoding.witness(-encoding.any_of(map(encoding.fires, rules)), conditions)
    return None if found is None else tuple(conditions[literal] for literal in found)
