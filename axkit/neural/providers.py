"""What training does for every network: check the options, scale the features, freeze and judge."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from axkit.errors import InputError
from axkit.models.base import Model, options_for
from axkit.models.gpr import GPR
from axkit.models.performance import judged
from axkit.models.relu import ReluModel
from axkit.models.scaling import Scaling
from axkit.models.sgc import SGC
from axkit.models.training import train
from axkit.neural.backbone import Trainer
from axkit.neural.devices import choose_device
from axkit.neural.gat import FrozenGAT
from axkit.neural.gpr import fit_gpr
from axkit.neural.options import check_options, defaults_of
from axkit.neural.scar import BACKBONES, fit_backbone


def train_network(
    data: Any, model: str, *, device: str, seed: int, scar: bool, binarize: bool, **options: Any
) -> Model:
    """`axkit.train` for the models that need torch."""
    check_options("train", {"seed": seed, "scar": scar, "binarize": binarize}, defaults_of(train))
    if scar and model not in BACKBONES:
        raise InputError(f"SCAR calibrates {', '.join(BACKBONES)}, not {model}")
    fit, defaults = _provider(model, scar)
    check_options(model, options, {name: defaults[name] for name in defaults.keys() - defaults_of(train)})
    chosen = choose_device(device)
    seen = data.binarized() if binarize else data
    scaling = Scaling.of(seen.features, spare_words=True)
    fitted = fit(scaling.data(seen), device=chosen, seed=seed, **options)
    if scaling.is_needed:
        fitted = _absorbed(fitted, scaling)
    return judged(fitted.replace(**options_for(data), binarize=binarize), data)


def _provider(model: str, scar: bool) -> tuple[Callable[..., Model], dict[str, Any]]:
    """The function that fits a model, and its options."""
    if model in BACKBONES:
        return partial(fit_backbone, model, scar=scar), defaults_of(fit_backbone, Trainer, BACKBONES[model])
    fit = (
        fit_gpr if model == "gpr" else getattr(import_module(f"axkit.neural.{model}.fitting"), f"fit_{model}")
    )
    return fit, defaults_of(fit)


def _absorbed(model: Model, scaling: Scaling) -> Model:
    """The model that does on raw features what this one does on scaled ones. It is folded in float64."""
    arrays, options = model.arrays(), model.options()
    if isinstance(model, GPR):
        weights, shift = scaling.affine(model.source.weights)
        parts = model.source._replace(weights=weights, bias=model.source.bias + shift)
        return model.fold(parts, parts, **options)
    if isinstance(model, ReluModel):
        return ReluModel(scaling.layer(model.hidden), model.output, **options)
    if isinstance(model, SGC):
        arrays = vars(scaling.layer(model.layer))
    elif isinstance(model, FrozenGAT):
        arrays["weights"], shift = scaling.affine(arrays["weights"])
        if shift.any():
            arrays["shift"] = shift
    else:  # each encoder of whole graphs starts with a linear layer
        for layer in [name.removesuffix("weight") for name in arrays if name.endswith("embedding.weight")]:
            weights, shift = scaling.affine(arrays[layer + "weight"].T)
            arrays[layer + "weight"], arrays[layer + "bias"] = weights.T, arrays[layer + "bias"] + shift
    return model.from_arrays(arrays, **options)
