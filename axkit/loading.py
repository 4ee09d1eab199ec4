"""Reading model files."""

from importlib import import_module

from axkit.archive import Archive
from axkit.data.contract import BOOLEAN, NOT_BOOLEAN, Contract
from axkit.errors import InputError
from axkit.files import PathLike
from axkit.models.base import FORMAT_VERSION, Model
from axkit.neural.scar.calibration import PrototypePull
from axsolve.network.propagation import Propagation

# A file can name only these. Modules load on demand, as those with an encoder need torch.
_KINDS = {
    "linear": "axkit.models.linear.LinearModel",
    "sgc": "axkit.models.sgc.SGC",
    "scorecard": "axkit.rules.as_model.ScorecardModel",
    "relu": "axkit.models.relu.ReluModel",
    "network": "axkit.models.network_model.NetworkModel",
    "graph-network": "axkit.models.graph_model.GraphModel",
    "gpr": "axkit.neural.matcha.frozen.AffineGPR",
    "gpr-relu": "axkit.neural.matcha.frozen.ReluGPR",
    "gat": "axkit.neural.nodes.gat.FrozenGAT",
    "sgr": "axkit.neural.sgr.frozen.FrozenSGR",
    "tif": "axkit.neural.tif.frozen.FrozenTIF",
}


def load_model(path: PathLike) -> Model:
    """Open a file that `model.save` wrote. It holds numbers and text only; no code is run."""
    archive = Archive(path, "model", FORMAT_VERSION)
    with archive.reading():
        header = archive.header
        if header["kind"] not in _KINDS:
            raise InputError(f"a model of kind {header['kind']!r} needs a newer axkit")
        module, _, name = _KINDS[header["kind"]].rpartition(".")
        options = header["options"] | {"propagation": Propagation(**header["options"]["propagation"])}
        if header["version"] == 1:
            options["contract"] = _first_contract(
                options.pop("directed"), options.pop("boolean_features", None)
            )
        if stored := options.get("calibration"):
            options["calibration"] = PrototypePull(**stored)
        return getattr(import_module(module), name).from_arrays(dict(archive), **options)


def _first_contract(directed: bool, boolean: bool | None) -> Contract:
    """What version 1 recorded. Where it did not know the features, "not directed" was only a default."""
    if boolean is None:
        return Contract(directed=directed or None)
    return Contract(directed=directed, features=BOOLEAN if boolean else NOT_BOOLEAN)
