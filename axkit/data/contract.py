"""What a model or a rule set expects of its input."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from axkit.data.description import Description
from axkit.errors import InputError

BOOLEAN, REAL, ROW_NORMALISED = "boolean", "real", "row-normalised"
NOT_BOOLEAN = "not boolean"  # either of the last two: all that files of version 1 record
_WORDS = {BOOLEAN: "0/1", REAL: "real-valued", ROW_NORMALISED: "row-normalised", NOT_BOOLEAN: "real-valued"}
_NORMALISE = (
    "divide each row by its sum, or freeze a PyG module on the raw data with "
    "axkit.from_pyg(module, data, normalize_features=True)"
)
_ONCE = {"edges": "each edge", "loops": "each self loop"}
_SLACK = 0.02  # on a row's sum, as a table may hold rounded values


def _within_one(features: sparse.csr_array) -> bool:
    """Whether normalising the rows, as PyG does it, would change nothing."""
    return bool(features.data.min(initial=0) >= 0 and features.sum(axis=1).max(initial=0) <= 1 + _SLACK)


def has_unit_rows(features: sparse.csr_array) -> bool:
    """Whether most rows were scaled to a sum or a length of 1, so that their values depend on each other."""
    if feature_kind(features) == BOOLEAN:
        return False
    norms = (abs(features).power(order).sum(axis=1) for order in (1, 2))
    return any(np.mean(np.abs(norm[norm > 0] - 1) <= _SLACK) > 0.5 for norm in norms if norm.any())


def feature_kind(features: sparse.csr_array) -> str:
    """Boolean; row-normalised, where most rows that hold anything sum to 1 and none to more; or else real."""
    if np.all((features.data == 1) | (features.data == 0)):
        return BOOLEAN
    sums = features.sum(axis=1)
    return ROW_NORMALISED if _within_one(features) and np.median(sums[sums > 0]) >= 1 - _SLACK else REAL


def _description(graph: Any) -> Description:
    """How its tables were read; for other data, one that says nothing."""
    tables = getattr(graph, "tables", None)
    return tables.description if tables else Description()


def _differ(one: str | None, other: str | None) -> bool:
    """Whether two columns are both known, and have different names."""
    return one is not None and other is not None and one.strip().lower() != other.strip().lower()


def _repeats(graph: Any, which: str) -> bool:
    """Whether the data came from an edge_index that lists one of these, edges or loops, more than once."""
    if (listed := graph.listed_edges) is None or len(listed) <= graph.adjacency.nnz:
        return False
    looped = listed[listed[:, 0] == listed[:, 1], 0]
    return which == "edges" or len(np.unique(looped)) < len(looped)


@dataclass(frozen=True, kw_only=True)
class Contract:
    """The kind of data that something was made for. None means not known, and is not checked.

    Attributes
    ----------
    directed : whether an edge may lack its reverse
    weighted : whether edges have weights other than 1
    features : "boolean", "real", "row-normalised", or "not boolean" for either of those two
    once : "edges" or "loops", if an edge_index may not repeat those: the module that a model was frozen
        from takes repeats otherwise than axkit's data do
    edges_from : how that module was given its edges; see `Graph`
    weights_from : the attribute of a PyG Data that that module took its weights from; "" for none
    source, weight, repeats : for tables, the column that directed edges run from, the column of their
        weights ("" for none), and the rule for repeated rows
    """

    directed: bool | None = None
    weighted: bool | None = None
    features: str | None = None
    once: str | None = None
    edges_from: str | None = None
    weights_from: str | None = None
    source: str | None = None
    weight: str | None = None
    repeats: str | None = None

    def __post_init__(self) -> None:
        choices = {"directed": (True, False), "weighted": (True, False), "features": _WORDS, "once": _ONCE}
        for name, allowed in choices.items():
            if (given := getattr(self, name)) not in (None, *allowed):
                listed = ", ".join(map(repr, allowed))
                raise InputError(f"a contract's {name} must be {listed} or None, got {given!r:.60}")

    @classmethod
    def of(cls, graph: Any) -> Self:
        """What a graph or a collection is. Data without edges or features say nothing of them."""
        edges, tables = graph.adjacency.nnz > 0, _description(graph)
        return cls(
            directed=graph.is_directed if edges else None,
            weighted=graph.is_weighted if edges else None,
            features=feature_kind(graph.features) if graph.features.nnz else None,
            source=tables.source if tables.directed else None,
            weight=tables.weight,
            repeats=tables.repeats,
        )

    def fits(self, features: sparse.csr_array) -> bool:
        """Whether features are of the expected kind. Removing some from normalised rows is no breach."""
        if self.features == ROW_NORMALISED:
            return _within_one(features)
        if self.features is None or not features.data.any():
            return True
        kind = feature_kind(features)
        return kind != BOOLEAN if self.features == NOT_BOOLEAN else kind == self.features

    def check(
        self,
        data: Any,
        subject: str = "the model is",
        override: str = "to run it on them anyway, use model.replace(contract=None)",
    ) -> None:
        """Refuse data of another kind. `override` may hold ``{part}``: directed, weighted or features."""
        if breach := self._breach(data):
            part, cause = breach
            raise InputError(f"{subject} for {cause}; or, {override.format(part=part)}", data.name)

    def _breach(self, graph: Any) -> tuple[str, str] | None:
        """The part that is broken, and what was expected, what came and what to do."""
        if self.edges_from and (form := getattr(graph, "edges_from", None)) not in (None, self.edges_from):
            own, given = (
                f"an adj_t of {f}" if f != "edge_index" else "an edge_index" for f in (self.edges_from, form)
            )
            return "edges_from", (
                f"{own}, but these have {given}, whose self loops and weights PyG's layers take otherwise: "
                "freeze the module on these data, with axkit.from_pyg"
            )
        if self.weighted and graph.adjacency.nnz and not graph.is_weighted:
            column = self.weight or "weight"
            return "weighted", (
                f"weighted edges, but these all weigh 1: give the weights in a column {column!r}, "
                "or name them in Graph.from_pyg(data, weight=NAME)"
            )
        if self.weighted is False and graph.is_weighted:
            return "weighted", (
                "unweighted edges, but these have weights or are repeated: list each edge once and "
                "without a weight (Graph.from_pyg(data, weight=None) leaves out edge_weight, weight and "
                "edge_attr)"
            )
        if self.weights_from is not None and getattr(graph, "weights_from", None) not in (
            None,
            self.weights_from,
        ):
            own = (
                f"the edge weights in data.{self.weights_from}"
                if self.weights_from
                else "edges without weights"
            )
            kind = "GraphCollection" if graph.noun == "graph" else "Graph"
            return "weights_from", (
                f"{own}, but these have those of data.{graph.weights_from}: say which to take, as in "
                f"{kind}.from_pyg(data, weight={self.weights_from or None!r})"
            )
        if self.once and _repeats(graph, self.once):
            zeros = ", and delete those of weight 0" * (graph.noun == "graph")  # a collection drops them
            return "once", (
                f"an edge_index that lists {_ONCE[self.once]} once, and its module would take this one "
                f"otherwise: merge repeats with torch_geometric.utils.coalesce{zeros}"
            )
        if self.directed and graph.mirrored:
            cause = "directed edges, but these were read as undirected: load them with directed=True"
            return "directed", cause
        if self.directed is False and graph.is_directed:
            return "directed", "undirected edges, but these are directed: load them with directed=False"
        tables = _description(graph)
        if self.source and tables.directed and self.source == tables.target:
            return (
                "source",
                f"edges that run from {self.source!r}, but these run to it: swap source and target",
            )
        if self.repeats and tables.repeats not in (None, self.repeats):
            return "repeats", f"edges read with repeats = {self.repeats!r}, but these with {tables.repeats!r}"
        if self.weighted and self.repeats != "count" and _differ(self.weight, tables.weight):
            own, given = (
                f"column {name!r}" if name else "no column" for name in (self.weight, tables.weight)
            )
            return "weight", f"edge weights from {own}, but these are from {given}: name the same weight"
        if self.features and not self.fits(graph.features):
            given = _WORDS[feature_kind(graph.features)]
            step = _NORMALISE if self.features == ROW_NORMALISED else "prepare them alike"
            return "features", f"{_WORDS[self.features]} features, but these are {given}: {step}"
        return None
