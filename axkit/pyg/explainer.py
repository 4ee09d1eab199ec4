"""axkit as an algorithm of ``torch_geometric.explain.Explainer``."""

from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.explain import ExplainerAlgorithm, Explanation

from axkit.data.converters.from_pyg import as_array
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.explanations.asking.explaining import explain
from axkit.explanations.files.masks import masks_of
from axkit.models.base import Model
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.domains import Domain, as_domain
from axkit.pyg.freezing import freeze
from axkit.pyg.graph_freezing import freeze_graphs
from axkit.pyg.running import running_graph_model, running_model


class AXpExplainer(ExplainerAlgorithm):
    """Marks what provably suffices for the class of a node or a graph. The options are `axkit.explain`'s.

    The domain is by default edges if the Explainer asks for an edge mask alone, and else present or, for
    graphs, nodes. The module is frozen at every call, as by `axkit.from_pyg`; if that is refused, it is only
    run.

    For features ask for ``node_mask_type="attributes"``; for the domains rows and nodes, and with
    ``task_level="graph"``, for "object". In nodes, an edge mask marks the edges between kept nodes.

    A mask is 1 where a feature, edge or node is kept and 0 elsewhere. For several nodes it is the union of
    their explanations, which suffices for each but is not minimal; the attribute `axps` holds them one by
    one. Give the Explainer no `threshold_config`: a top-k threshold drops some of what the proof needs.
    """

    def __init__(
        self,
        *,
        domain: str | Domain | None = None,
        budget: int | None = None,
        margin: float | None = None,
        minimum: bool = False,
        time_limit: float | None = None,
    ) -> None:
        super().__init__()
        self._domain = None if domain is None else as_domain(domain).within(budget)
        self.budget, self.margin = budget, margin
        self.minimum, self.time_limit = minimum, time_limit

    @property
    def domain(self) -> Domain:
        config = getattr(self, "_explainer_config", None)
        usual = "edges" if config and config.node_mask_type is None else "present"
        return self._domain or as_domain("nodes" if usual == "present" and self._of_graphs else usual)

    @property
    def _of_graphs(self) -> bool:
        config = getattr(self, "_model_config", None)
        return bool(config and config.task_level.value == "graph")

    def _objections(self) -> list[str]:
        kind = self.domain.kind("input")
        node_mask = None if kind is Edge else "attributes" if "feature" in kind.columns else "object"
        edge_masks: dict[Any, list[str | None]] = {Edge: ["object"], Node: [None, "object"]}
        needs: list[tuple[Any, str, list[str | None]]] = [
            (self.explainer_config, "explanation_type", ["model"]),
            (self.explainer_config, "node_mask_type", [node_mask]),
            (self.explainer_config, "edge_mask_type", edge_masks.get(kind, [None])),
            (self.model_config, "task_level", ["node", *["graph"] * issubclass(kind, Deletion)]),
            (self.model_config, "mode", ["multiclass_classification", "binary_classification"]),
        ]
        return [
            f"{name}={' or '.join(map(repr, allowed))}, got {given!r}"
            for config, name, allowed in needs
            if (given := getattr(getattr(config, name), "value", None)) not in allowed
        ]

    def supports(self) -> bool:
        return not self._objections()

    def connect(self, explainer_config: Any, model_config: Any) -> None:
        try:
            super().connect(explainer_config, model_config)
        except ValueError:  # PyG's message does not say which setting
            objections = "; ".join(self._objections())
            raise InputError(f"AXpExplainer in the {self.domain} domain needs {objections}") from None

    def forward(
        self,
        model: torch.nn.Module,
        x: Tensor,
        edge_index: Tensor,
        *,
        target: Tensor,
        index: int | Tensor | None = None,
        **kwargs: Any,
    ) -> Explanation:
        if not isinstance(x, Tensor):
            raise InputError("AXpExplainer does not explain heterogeneous graphs")
        if self._of_graphs:
            return self._explain_graphs(model, x, edge_index, target, index, kwargs)
        data = Data(x=x, edge_index=edge_index, **kwargs)
        try:
            frozen: Model
            frozen, graph, _ = freeze(model, data, kwargs, complete=True)
        except InputError as refusal:
            frozen, graph = running_model(model, data, refusal, kwargs), as_graph(data)
        axps = self._explained(frozen, graph, target, index)
        assert axps.setting is not None
        deletes, wanted = isinstance(axps.setting.kind, Deletion), self.explainer_config.edge_mask_type
        if wanted and graph.listed_edges is None:
            raise InputError("an edge mask needs an edge_index of shape (2, edges), not a sparse matrix")
        masks = masks_of(axps.setting.kind, axps, graph.listed_edges if wanted else None)
        on_device = {name: mask.to(x.device) for name, mask in masks.items()}
        return Explanation(**on_device, axps=axps, domain=str(axps.domain) if deletes else None)

    def _explained(self, frozen: Model, graph: Any, target: Tensor, index: Any) -> Any:
        nodes = None if index is None else as_array(index).ravel()
        options = {
            name: getattr(self, name) for name in ("domain", "budget", "margin", "minimum", "time_limit")
        }
        axps = explain(frozen, graph, nodes, **options)
        if len(differs := axps.targets[axps.predictions != as_array(target).ravel()[axps.targets]]):
            raise InputError(
                f"{graph.noun} {differs[0]}: the module's class is not the exact one. Its logits are within "
                "rounding of a tie, a layer holds a cache of other data, or model_config does not describe it"
            )
        return axps

    def _explain_graphs(
        self, module: Any, x: Tensor, edge_index: Tensor, target: Tensor, index: Any, given: dict[str, Any]
    ) -> Explanation:
        """One graph, or those of a batch. The masks are 0 on any that `index` leaves out."""
        batch = x.new_zeros(len(x), dtype=torch.long) if given.get("batch") is None else given["batch"]
        passed = [name for name, value in given.items() if isinstance(value, Tensor) or name == "batch_size"]
        own = {name: given[name] for name in passed if name not in ("batch", "batch_size", "ptr")}
        data, others = Data(x, edge_index, **own), {name: given[name] for name in given.keys() - passed}
        graphs = [data.subgraph(batch == number) for number in range(int(batch.max()) + 1)]
        try:
            frozen: Model = freeze_graphs(module, graphs, others, passed)
        except InputError as refusal:
            frozen = running_graph_model(module, graphs, refusal, others, passed)
        axps, config = self._explained(frozen, as_graph(graphs), target, index), self.explainer_config
        masks = {
            "node_mask": torch.zeros(len(x), 1, device=x.device) if config.node_mask_type else None,
            "edge_mask": torch.zeros(data.num_edges, device=x.device) if config.edge_mask_type else None,
        }
        for axp in axps:
            nodes, ends = batch == axp.target, as_array(graphs[axp.target].edge_index).T
            for name, mask in masks_of(axps.setting.kind, [axp], ends).items():
                if (whole := masks[name]) is not None:
                    whole[nodes if name == "node_mask" else nodes[edge_index[0]]] = mask.to(x.device)
        return Explanation(**masks, axps=axps, domain=str(axps.domain))
