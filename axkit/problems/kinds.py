"""The kinds of variable: a (node, feature) pair, a node's row of features, and a gate of a linear head."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.contract import ROW_NORMALISED, has_unit_rows
from axkit.errors import InputError, guess, some
from axkit.models.head import Gates, HeadModel
from axkit.problems.variables import EVERY, SHOWN, Kind, Names, Unit
from axkit.text import counted, first_few, plain, quoted
from axsolve.fixed_sets import FixedSets

REMOVED = "whichever other features are removed"
_LOWERED = "whichever other normalised values are set to 0 while the kept ones stay as they are"


class _OfFeatures(Kind):
    """Variables that change the feature matrix. A counterexample is a whole one, in the user's columns."""

    def __init__(self, model: Any, graph: Any) -> None:
        super().__init__(model, graph)
        # In a normalised row, a change to one raw feature would also change the rest.
        self._normalised = model.contract.features == ROW_NORMALISED or has_unit_rows(self.bound.features)
        if self._normalised:
            self.zeroing = "zero"
            self.held = "Deleting a raw feature and normalising its row again is not covered."
        elif model.network and model.network.input.normalized:
            self.held = "The features are the raw ones: each row is normalised again after a change."

    def promise(self, usual: str) -> str:
        return usual.replace(REMOVED, _LOWERED) if self._normalised else usual

    def changed(self, target: int, rows: Ints, values: Floats) -> sparse.csr_array:
        features = self.counterexample(rows, values)
        if self.model.encoding:  # for `Graph.replace`, as the user's graph may have another encoding
            features.feature_names = self.graph.feature_names
        return features

    def _seen(self) -> sparse.csr_array:
        features = self.bound.features
        return features if self.order is None else features[:, np.argsort(self.order)]

    def replay(self, target: int, counterexample: sparse.csr_array) -> tuple[Floats, int]:
        features = counterexample if self.order is None else counterexample[:, self.order]
        logits, classes = self.model.classify(self.bound.replace(features=features))
        return logits[target], int(classes[target])


class Row(_OfFeatures):
    """A factor, between 0 and 1, on all of one node's features."""

    selectors = ("nodes", "hops")

    def counterexample(self, rows: Ints, values: Floats) -> sparse.csr_array:
        factors = np.ones(self.graph.n_nodes)
        factors[rows[:, 0]] = values
        self.model.allow_replay(changed := sparse.diags_array(factors, format="csr") @ self._seen())
        return changed


class _Feature(Unit):
    """All the pairs of one feature."""

    plural, columns = "features", ("feature",)

    def __init__(self, pairs: "Pair") -> None:
        super().__init__(pairs.model, pairs.graph)
        self._names = pairs.feature_names

    def names(self, target: int) -> tuple[Names, ...]:
        return (self._names,)

    def in_brief(self, target: int, rows: Ints) -> str:
        return first_few([quoted(self._names[feature]) for feature in rows[:, 0]], SHOWN)


class Pair(_OfFeatures):
    """The value of one feature at one node."""

    plural, columns, attribute = "pairs", ("node", "feature"), "pairs"
    selectors = ("pairs", "features", "nodes", "hops")

    def names(self, target: int) -> tuple[Names, ...]:
        return self.graph.ids, self.feature_names

    def in_brief(self, target: int, rows: Ints) -> str:
        """``"gene" x3, "prior" at p2, 7 more``, the most frequent feature first."""
        nodes, features = self.names(target)
        _, firsts, counts = np.unique(rows[:, 1], return_index=True, return_counts=True)
        order = np.lexsort((firsts, -counts))
        parts = [
            f"{quoted(features[j])} {f'x{count:,}' if count > 1 else f'at {plain(nodes[i])}'}"
            for (i, j), count in zip(rows[firsts[order]].tolist(), counts[order].tolist(), strict=True)
        ]
        return first_few(parts, SHOWN)

    def spread(self, rows: Ints) -> str:
        nodes, features = (len(np.unique(column)) for column in rows.T)
        return f" ({counted(features, 'feature')}, {counted(nodes, 'node')})" * bool(nodes)

    def units(self) -> dict[str, tuple[Unit, list[int]]]:
        known = self.model, self.graph
        return {"pair": (self, [0, 1]), "feature": (_Feature(self), [1]), "node": (Unit(*known), [0])}

    @classmethod
    def renumbered(cls, rows: Any, features: Ints | None) -> Any:
        if features is None:
            return rows
        if isinstance(rows, FixedSets):
            return rows.renumbered(features)
        return np.column_stack([rows[:, :-1], features[rows[:, -1]]]).astype(rows.dtype)

    @cached_property
    def _features(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.feature_names)}

    def number(self, target: int, column: str, name: str) -> int:
        if column == "node":
            return self.graph.index(name)
        if name not in self._features:
            hint = guess(name, self.feature_names) or f"; features are {some(self._features)}"
            raise InputError(f"unknown feature {name!r}{hint}")
        return self._features[name]

    def mask_shapes(self, target: int) -> list[tuple[int, ...]]:
        return [*super().mask_shapes(target), (1, self.graph.n_features)]

    def scored(self, target: int, mask: np.ndarray) -> tuple[Ints, Floats]:
        """A side of length 1 stands for every node, or every feature."""
        rows = np.column_stack(np.divmod(np.flatnonzero(mask != 0), mask.shape[1]))
        scores = mask[tuple(rows.T)]
        rows[:, np.not_equal(mask.shape, self.graph.features.shape)] = EVERY
        return rows, scores

    def listing(self) -> str:
        return "k x 2 integers (node, feature)"

    def counterexample(self, rows: Ints, values: Floats) -> sparse.csr_array:
        seen = self._seen()
        covered, moved = (
            sparse.csr_array((data, tuple(rows.T)), shape=seen.shape) for data in (np.ones(len(rows)), values)
        )
        self.model.allow_replay(changed := seen - seen * covered + moved)
        return changed


class Gate(Kind):
    """A factor, between 0 and 1, on one term of a linear head. A counterexample has one for each term."""

    zeroing = "turn off"

    def __init__(self, model: HeadModel, graph: Any) -> None:
        super().__init__(model, graph)
        self.plural = model.gate_noun
        self.held = (
            f"{model.held_fixed} stay fixed: this says nothing about deleting or changing input nodes."
        )

    @cached_property
    def gates(self) -> Gates:
        return self.model.gates(self.bound)

    def of_target(self, target: int) -> tuple[Ints, Floats]:
        """What each of a target's gates stands for, and its term."""
        run = slice(self.gates.ends[target], self.gates.ends[target + 1])
        return self.gates.items[run], self.gates.terms[run]

    def names(self, target: int) -> tuple[Names, ...]:
        return (self.model.item_names(self.graph, target),)

    def captions(self, target: int) -> Names:
        return self.model.item_captions(self.graph, target)

    def number(self, target: int, column: str, name: str) -> int:
        if (names := self.names(target)[0]) is self.graph.ids:
            return self.graph.index(name)
        if name not in names:
            raise InputError(f"unknown node {name!r}; this target's {self.plural} are {some(names)}")
        return list(names).index(name)

    def promise(self, usual: str) -> str:
        return f"however far the other {self.plural} are turned down in the final sum"

    def exclusions(self, usual: str) -> str:
        return self.held

    def counterexample(self, rows: Ints, values: Floats) -> Floats:
        return values

    def replay(self, target: int, counterexample: Floats) -> tuple[Floats, int]:
        items, terms = self.of_target(target)
        gated = Gates(np.array([0, len(items)]), items, terms * counterexample[:, None], self.gates.bias)
        logits, classes = gated.classify()
        return logits[0], int(classes[0])
