"""axkit as an algorithm of ``torch_geometric.explain.Explainer``."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.explain import ExplainerAlgorithm, Explanation

from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError
from axkit.explanations.asking.explaining import explain
from axkit.problems.domains import Domain, as_domain
from axkit.pyg.freezing import freeze


class AXpExplainer(ExplainerAlgorithm):
    """Marks the features that provably suffice for a node's prediction. The options are `axkit.explain`'s.

    The module is frozen at every call, as by `axkit.from_pyg`. The `node_mask` is 1 where a feature is fixed
    and 0 elsewhere. For several nodes it is the union of their explanations, which suffices for each but is
    not minimal; the attribute `axps` holds them one by one. Give the Explainer no `threshold_config`: a
    top-k threshold drops features that the proof needs.
    """

    def __init__(
        self,
        *,
        domain: str | Domain = "present",
        margin: float | None = None,
        minimum: bool = False,
        time_limit: float | None = None,
    ) -> None:
        super().__init__()
        self.domain, self.margin = as_domain(domain), margin
        self.minimum, self.time_limit = minimum, time_limit

    def _objections(self) -> list[str]:
        mask = "attributes" if "feature" in self.domain.kind("input").columns else "object"
        needs: list[tuple[Any, str, list[str | None]]] = [
            (self.explainer_config, "explanation_type", ["model"]),
            (self.explainer_config, "node_mask_type", [mask]),
            (self.explainer_config, "edge_mask_type", [None]),
            (self.model_config, "task_level", ["node"]),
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
        frozen, graph, _ = freeze(model, Data(x=x, edge_index=edge_index, **kwargs), kwargs, complete=True)
        nodes = None if index is None else as_array(index).ravel()
        options = {name: getattr(self, name) for name in ("domain", "margin", "minimum", "time_limit")}
        axps = explain(frozen, graph, nodes, **options)
        if len(differs := axps.targets[axps.predictions != as_array(target)[axps.targets]]):
            raise InputError(
                f"node {differs[0]}: the module's class is not the exact one. Its logits are within rounding "
                "of a tie, a layer holds a cache of other inputs, or model_config does not describe it"
            )
        mask = np.zeros(x.shape if "feature" in axps.kind.columns else (len(x), 1), bool)
        for axp in axps:
            if axp.size < 0:
                raise InputError(
                    f"node {axp.target} has no explanation: its lead is not above the margin "
                    f"{axps.margin:g}; leave it out of index, or give a smaller margin"
                )
            mask[tuple(axp.members.T)] = True
        return Explanation(node_mask=torch.from_numpy(mask).to(x.device, torch.float32), axps=axps)
