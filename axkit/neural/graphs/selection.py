"""Which graphs a classifier learns from, for how long, and how its best epoch is chosen."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from axkit.arrays import Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.encoders import check_choice
from axkit.neural.training.loop import Score, class_loss


def labelled_parts(collection: GraphCollection) -> tuple[Ints, Ints]:
    """The training and the validation graphs that have a label."""
    if (labels := collection.labels) is None:
        raise InputError("training needs labels, and these graphs have none", collection.name)
    train, validation = (part[labels[part] >= 0] for part in collection.split[:2])
    if len(np.unique(labels[train])) < 2:
        raise InputError("training needs labelled training graphs of at least two classes", collection.name)
    if not collection.n_features:
        raise InputError("training needs a node feature; a column of ones will do", collection.name)
    return train, validation


def default_epochs(steps: int, n_graphs: int, batch_size: int, most: int = 100) -> int:
    """As many as make about so many steps, and from 10 to `most`."""
    return int(np.clip(steps / np.ceil(n_graphs / batch_size), 10, most))


def validator(
    logits_of: Callable[[Batch], Tensor], batches: Batches, graphs: Ints, select: str = "accuracy"
) -> Callable[[], Score] | None:
    """The `validate` of `run_epochs`: by "accuracy", "auc" or "loss", with the loss breaking ties.

    Accuracy and loss are balanced if a class is rare.
    """
    check_choice("select", select, ("accuracy", "auc", "loss"))
    if not len(graphs):
        return None
    parts = list(batches.in_order(graphs))
    labels = torch.cat([batch.labels for batch in parts])
    weighs = torch.cat([batch.weighs for batch in parts])
    if select == "auc" and not len(batches.collection.class_names) == len(labels.unique()) == 2:
        raise InputError("select='auc' needs two classes, and both among the validation graphs")

    def validate() -> Score:
        logits = torch.cat([logits_of(batch) for batch in parts])
        loss = class_loss(logits, labels, weighs).item()
        if select == "loss" or not np.isfinite(loss):
            return loss
        if select == "accuracy":
            return -weighs[logits.argmax(1) == labels].sum().item() / len(labels), loss
        from sklearn.metrics import roc_auc_score

        return -float(roc_auc_score(labels.cpu(), (logits[:, 1] - logits[:, 0]).cpu())), loss

    return validate


def check_weights(weights: Any) -> None:
    """Refuse a named tuple of the weights of losses if one is negative."""
    for name, weight in weights._asdict().items():
        if not 0 <= weight < np.inf:
            raise InputError(f"{name}_weight must be a number from 0, got {weight}")
