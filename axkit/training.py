"""One way in to every model that axkit trains. Plain SGC and the linear model need no torch."""

from typing import Any

from axkit.data.dataset import Dataset, numbered
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.data.ranges import is_measured
from axkit.errors import InputError, some
from axkit.extras import require_torch
from axkit.models.base import Model
from axkit.models.means import fit_means
from axkit.models.sgc import SGC

_OF_NODES = ("sgc", "linear", "gcn", "sage", "gat", "gpr")
_OF_GRAPHS = ("sgr", "tif")


def train(
    data: Any,
    model: str | None = None,
    *,
    device: str = "auto",
    seed: int = 0,
    scar: bool = False,
    binarize: bool = False,
    **options: Any,
) -> Model:
    """Train a model on the training targets, choose on the validation targets, and freeze it.

    Columns are centred and scaled inside the model, and rare classes weigh as much as common ones. A model
    that is no better than the majority class says so in `model.caveat`. Plain SGC and "linear" need no torch.

    Parameters
    ----------
    data : a graph for "sgc", "linear", "gcn", "sage", "gat" and "gpr"; a collection for "sgr" and "tif"
    model : by default "linear" for a table of measurements or categories, and else "sgc". "linear" has
        weights of its own for a node's columns, their mean over its senders, and that over its receivers.
    device : "auto" (a CUDA device if there is one), "cpu", "cuda" or "cuda:N"
    scar : calibrate an "sgc", "gcn" or "gat" by SCAR, or by a temperature if validation nodes prefer that
    binarize : the model sees every non-zero feature as 1
    options : the model's own, such as `hops`, `epochs` and `hidden`. An unknown one is an error that lists
        them all.
    """
    data = as_graph(data)
    if model is None:
        of_sgc = scar is not False or binarize is not False or "hops" in options
        model = "linear" if _is_table(data) and not of_sgc else "sgc"
    _check_kind(data, model)
    if model not in ("sgc", "linear") or scar is not False:
        require_torch()
        from axkit.neural.providers import train_network

        return train_network(data, model, device=device, seed=seed, scar=scar, binarize=binarize, **options)
    if model == "linear" and (unknown := [*options, *["binarize"] * (binarize is not False)]):
        raise InputError(f"linear has no option {some(unknown)}; for a network, choose sage")
    if unknown := [name for name in options if name != "hops"]:
        raise InputError(f"sgc has no option {some(unknown)}; it has hops. For a network, choose gcn")
    if device not in ("auto", "cpu"):
        from axkit.neural.training.devices import choose_device

        choose_device(device)  # these run on the CPU, but a slip is told
    if model == "linear":
        return fit_means(data, seed=seed)
    return SGC.fit(data, binarize=binarize, seed=seed, **options)


def _is_table(data: Any) -> bool:
    """Whether nodes have named columns of measurements or categories."""
    return isinstance(data, Graph) and data.feature_names != numbered(data.n_features) and is_measured(data)


def _check_kind(data: Any, model: str) -> None:
    if not isinstance(data, Dataset):
        raise InputError(f"expected data as axkit.load_graph returns them, got {type(data).__name__}")
    if not isinstance(model, str) or model not in _OF_NODES + _OF_GRAPHS:
        raise InputError(f"unknown model {model!r:.60}; expected one of {', '.join(_OF_NODES + _OF_GRAPHS)}")
    if isinstance(data, Graph) and model in _OF_GRAPHS:
        cause = f"{model} classifies whole graphs, and this is one graph; choose {', '.join(_OF_NODES)}"
        raise InputError(cause, data.name)
    if not isinstance(data, Graph) and model in _OF_NODES:
        cause = (
            f"{model} classifies nodes, and this is a collection of graphs; choose {' or '.join(_OF_GRAPHS)}"
        )
        raise InputError(cause, data.name)
