"""What training does for every network: check the options, scale the features, freeze and judge."""

from collections.abc import Callable
from functools import partial
from typing import Any

from axkit.errors import InputError
from axkit.models.base import Model, options_for
from axkit.models.performance import judged
from axkit.models.scaling import Scaling
from axkit.neural.graphs.gin import fit_gin
from axkit.neural.matcha.fitting import fit_gpr
from axkit.neural.nodes.backbone import Trainer
from axkit.neural.nodes.fitting import BACKBONES, fit_backbone
from axkit.neural.scar.search import fit_scar
from axkit.neural.sgr.fitting import fit_sgr
from axkit.neural.tif.fitting import fit_tif
from axkit.neural.training.devices import choose_device
from axkit.neural.training.options import check_options, defaults_of

_FITTERS: dict[str, Callable[..., Model]] = {"gpr": fit_gpr, "gin": fit_gin, "sgr": fit_sgr, "tif": fit_tif}
_CALIBRATED = ("gcn", "gat", "sgc")
_COMMON = {"device": "auto", "seed": 0, "scar": False, "binarize": False}  # for their types


def train_network(
    data: Any, model: str, *, device: str, seed: int, scar: bool, binarize: bool, **options: Any
) -> Model:
    """`axkit.train` for the models that need torch."""
    check_options("train", {"seed": seed, "scar": scar, "binarize": binarize}, _COMMON)
    if scar and model not in _CALIBRATED:
        raise InputError(f"SCAR calibrates {', '.join(_CALIBRATED)}, not {model}")
    if model in BACKBONES:
        fit: Callable[..., Model] = partial(fit_scar if scar else fit_backbone, model)
        defaults = defaults_of(fit_backbone, Trainer, BACKBONES[model])
    else:
        fit, defaults = _FITTERS[model], defaults_of(_FITTERS[model])
    check_options(model, options, {name: defaults[name] for name in defaults.keys() - _COMMON})
    chosen = choose_device(device, data)
    seen = data.binarized() if binarize else data
    scaling = Scaling.of(seen.features, spare_words=True)
    fitted = fit(scaling.data(seen), device=chosen, seed=seed, **options)
    if scaling.is_needed:
        fitted = fitted.absorbing(scaling)
    return judged(fitted.replace(**options_for(data), binarize=binarize), data)
