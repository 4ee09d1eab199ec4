"""One way in to every provider."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from axkit.arrays import column_units
from axkit.data.dataset import Dataset
from axkit.data.graph import Graph
from axkit.errors import InputError, warn
from axkit.models.base import Model
from axkit.models.sgc import SGC
from axkit.neural.backbone import Trainer
from axkit.neural.devices import choose_device
from axkit.neural.gpr import fit_gpr
from axkit.neural.options import check_options, defaults_of
from axkit.neural.scar import BACKBONES, fit_backbone

_OF_NODES = ("sgc", "gcn", "gat", "gpr")
_OF_GRAPHS = ("sgr", "tif")


def train(
    data: Any,
    model: str = "gcn",
    *,
    device: str = "auto",
    seed: int = 0,
    scar: bool = False,
    binarize: bool = False,
    **options: Any,
) -> Model:
    """Train a model on the training targets, choose on the validation targets, and freeze it.

    Parameters
    ----------
    data : a graph for "sgc", "gcn", "gat" and "gpr"; a collection of graphs for "sgr" and "tif"
    device : "auto" (a CUDA device if there is one), "cpu", "cuda" or "cuda:N"
    scar : calibrate the confidence of an "sgc", "gcn" or "gat" with SCAR
    binarize : the model sees every non-zero feature as 1
    options : the provider's own, such as `epochs`, `hidden` and `learning_rate`. An unknown one is an error
        that lists them all.
    """
    _check_kind(data, model)
    if scar and model not in BACKBONES:
        raise InputError(f"SCAR calibrates {', '.join(BACKBONES)}, not {model}")
    check_options("train", {"seed": seed, "scar": scar, "binarize": binarize}, defaults_of(train))
    fit, defaults = _provider(model, scar)
    check_options(model, options, {name: defaults[name] for name in defaults.keys() - defaults_of(train)})
    chosen = choose_device(device)
    if not binarize and (model != "sgc" or scar):
        _check_sizes(data)
    fitted = fit(data.binarized() if binarize else data, device=chosen, seed=seed, **options)
    return fitted.replace(binarize=True) if binarize else fitted


def _check_kind(data: Any, model: str) -> None:
    if model not in _OF_NODES + _OF_GRAPHS:
        raise InputError(f"unknown model {model!r}; expected one of {', '.join(_OF_NODES + _OF_GRAPHS)}")
    if not isinstance(data, Dataset):
        raise InputError(f"expected data as axkit.load_graph returns them, got {type(data).__name__}")
    if isinstance(data, Graph) and model in _OF_GRAPHS:
        cause = f"{model} classifies whole graphs, and this is one graph; choose {', '.join(_OF_NODES)}"
        raise InputError(cause, data.name)
    if not isinstance(data, Graph) and model in _OF_NODES:
        cause = (
            f"{model} classifies nodes, and this is a collection of graphs; choose {' or '.join(_OF_GRAPHS)}"
        )
        raise InputError(cause, data.name)


def _check_sizes(data: Any) -> None:
    """A network all but ignores a column that is a thousand times smaller than another."""
    units = column_units(data.features)
    if units.max() >= 1000 * units.min():
        small, large = (data.feature_names[column] for column in (units.argmax(), units.argmin()))
        warn(
            f"{large!r} is far larger than {small!r}; a network learns better from rescaled columns",
            data.name,
        )


def _provider(model: str, scar: bool) -> tuple[Callable[..., Model], dict[str, Any]]:
    """The function that fits a model, and its options."""
    if model == "sgc" and not scar:
        return lambda graph, device, **options: SGC.fit(graph, **options), defaults_of(SGC.fit)
    if model in BACKBONES:
        return partial(fit_backbone, model, scar=scar), defaults_of(fit_backbone, Trainer, BACKBONES[model])
    fit = (
        fit_gpr if model == "gpr" else getattr(import_module(f"axkit.neural.{model}.fitting"), f"fit_{model}")
    )
    return fit, defaults_of(fit)
