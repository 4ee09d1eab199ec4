"""Freezing a trained PyG module to a model that axkit can reason about."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse, special

from axkit.arrays import Floats
from axkit.data.converters import as_array
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.models.linear import LinearModel
from axkit.models.relu import ReluModel
from axkit.models.sgc import SGC
from axkit.neural.pyg.calling import Caller, both_forms
from axkit.neural.pyg.formulas import Formula
from axkit.neural.pyg.tracing import PRECISIONS, refusal, trace
from axsolve.layer import Layer

_HEADS: dict[str | None, Callable[[Floats], Floats]] = {
    None: np.asarray,
    "softmax": partial(special.softmax, axis=1),
    "log_softmax": partial(special.log_softmax, axis=1),
    "sigmoid": special.expit,
}
_ROUNDINGS = 100  # allowed to the module, besides one for each neighbour of the busiest node


def from_pyg(module: torch.nn.Module, data: Any) -> LinearModel | ReluModel:
    """Freeze a trained node classifier. The module and the data are left as they are.

    The module may chain GCNConv, SGConv, SSGConv, APPNP and linear layers with at most one ReLU, and may end
    in a softmax, a log-softmax or, for a single logit, a sigmoid. The frozen logits are the scores before
    that ending; a single logit z becomes the two classes (0, z). Anything else is refused by name.

    The structure is read from the steps that `forward` takes in evaluation mode, with caches cleared. The
    result is then compared with the module on the data's features and on perturbed ones.

    Parameters
    ----------
    module : takes ``(x, edge_index)``, ``(x, edge_index, edge_weight)`` or ``(data)``
    data : a PyG Data; or an axkit.Graph, whose feature and class names the model then takes

    See Also
    --------
    distill : for every other node classifier
    """
    return freeze(module, data)[0]


def freeze(
    module: torch.nn.Module, data: Any, keywords: Sequence[str] | None = None
) -> tuple[LinearModel | ReluModel, Graph]:
    """The checked model, and the graph it was checked on. See `Caller` for `keywords`."""
    with torch.inference_mode(False):  # tracing needs tensors that count their changes
        pyg_data, graph = both_forms(data)
        caller = Caller(module, pyg_data, keywords)
        if caller.dtype not in PRECISIONS:
            raise InputError(f"the module computes in {caller.dtype}; freeze module.float() instead")
        formula, propagation = trace(Caller(module, pyg_data, keywords))
        options = options_for(graph)
        if data is not graph:
            del options["feature_names"]
        if data is not graph or len(graph.class_names) != max(formula.width, 2):
            del options["class_names"]
        model = _model(formula, propagation=propagation, **options)
        _check(model, formula, caller, graph)
    return model, graph


def _model(formula: Formula, **options: Any) -> LinearModel | ReluModel:
    layer = (formula.mapped(np.array([[0.0, 1.0]])) if formula.width == 1 else formula).layer
    if formula.hidden is not None:
        return ReluModel(formula.hidden, layer, **options)
    is_sgc = np.array_equal(layer.hop_weights, np.eye(layer.hops + 1)[-1]) and not layer.hop_biases[1:].any()
    return (SGC if is_sgc else LinearModel).from_arrays(vars(layer), **options)


def _trials(features: sparse.csr_array) -> Iterator[tuple[str, sparse.csr_array]]:
    """The features, and others as sparse: with entries removed, and with new ones of either sign."""
    random = np.random.default_rng(0)
    yield "the data's", features
    fewer = features.copy()
    fewer.data = fewer.data * random.integers(2, size=fewer.nnz)
    yield "perturbed", fewer
    count = max(features.nnz, features.shape[0])
    places = tuple(random.integers(size, size=count) for size in features.shape)
    values = random.normal(scale=3 * np.abs(features.data).max(initial=1), size=count)
    yield "perturbed", sparse.csr_array((values, places), shape=features.shape)


def _check(model: LinearModel | ReluModel, formula: Formula, caller: Caller, graph: Graph) -> None:
    """Refuse a model that differs from its module by more than the module's own rounding."""
    operator = abs(model.propagation.matrix(graph))
    slack = torch.finfo(caller.dtype).eps * (_ROUNDINGS + np.diff(operator.indptr).max(initial=0))
    for which, features in _trials(graph.features):
        logits = model.logits(graph.replace(features=features))[:, -formula.width :]
        output = as_array(caller(caller.inputs(features))).reshape(logits.shape)
        sizes = abs(features)  # becomes each logit's sum of absolute terms
        for layer in filter(None, (formula.hidden, formula.layer)):
            sizes = Layer(*map(np.abs, vars(layer).values())).forward(operator, sizes)
        gaps = np.abs(_HEADS[formula.head](logits) - output).max(axis=1)
        if len(wrong := np.flatnonzero(~(gaps <= slack * (1 + sizes.max(axis=1))))):
            raise refusal(
                type(caller.module).__name__,
                f"on {which} features its output at node {graph.ids[wrong[0]]} is {gaps[wrong[0]]:.2g} away "
                "from what its steps imply; it may keep state or draw random numbers",
            )
