"""Training a node classifier by name."""

from collections.abc import Callable
from typing import Any

from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.neural.nodes.backbone import Backbone, Trainer
from axkit.neural.nodes.gat import GATNetwork
from axkit.neural.nodes.gcn import GCNNetwork, SGCNetwork
from axkit.neural.nodes.sage import SageNetwork
from axkit.neural.training.options import defaults_of

BACKBONES: dict[str, Callable[..., Backbone]] = {
    "gcn": GCNNetwork,
    "gat": GATNetwork,
    "sage": SageNetwork,
    "sgc": SGCNetwork,
}


def trainer_for(kind: str, graph: Graph, **options: Any) -> Trainer:
    """A trainer of one of the BACKBONES. The network takes its own options, and the trainer the rest."""
    shape = {name: options.pop(name) for name in defaults_of(BACKBONES[kind]) if name in options}
    return Trainer(BACKBONES[kind](graph.n_features, len(graph.class_names), **shape), graph, **options)


def fit_backbone(kind: str, graph: Graph, *, last_decay: float | None = None, **options: Any) -> Model:
    """One of the BACKBONES. Its last layer decays like the others unless `last_decay` is given."""
    trainer = trainer_for(kind, graph, **options)
    return trainer.fit(trainer.decay if last_decay is None else last_decay)
