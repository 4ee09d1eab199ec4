"""One way in to every model that axkit trains. Plain SGC needs no torch."""

from typing import Any

from axkit.data.dataset import Dataset
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.errors import InputError, some
from axkit.extras import require_torch
from axkit.models.base import Model
from axkit.models.sgc import SGC

_OF_NODES = ("sgc", "gcn", "gat", "gpr")
_OF_GRAPHS = ("sgr", "tif")


def train(
    data: Any,
    model: str = "sgc",
    *,
    device: str = "auto",
    seed: int = 0,
    scar: bool = False,
    binarize: bool = False,
    **options: Any,
) -> Model:
    """Train a model on the training targets, choose on the validation targets, and freeze it.

    Columns are centred and scaled inside the model, and rare classes weigh as much as common ones. A model
    that is no better than the majority class says so in `model.caveat`. All but plain SGC need torch.

    Parameters
    ----------
    data : a graph for "sgc", "gcn", "gat" and "gpr"; a collection of graphs for "sgr" and "tif"
    device : "auto" (a CUDA device if there is one), "cpu", "cuda" or "cuda:N"
    scar : calibrate an "sgc", "gcn" or "gat" by SCAR, or by a temperature if validation nodes prefer that
    binarize : the model sees every non-zero feature as 1
    options : the model's own, such as `hops`, `epochs` and `hidden`. An unknown one is an error that lists
        them all.
    """
    _check_kind(data := as_graph(data), model)
    if model != "sgc" or scar is not False:
        require_torch()
        from axkit.neural.providers import train_network

        return train_network(data, model, device=device, seed=seed, scar=scar, binarize=binarize, **options)
    if unknown := [name for name in options if name != "hops"]:
        raise InputError(f"sgc has no option {some(unknown)}; it has hops. For a network, choose gcn")
    if device not in ("auto", "cpu"):
        from axkit.neural.training.devices import choose_device

        choose_device(device)  # SGC runs on the CPU, but a slip is told
    return SGC.fit(data, binarize=binarize, seed=seed, **options)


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
