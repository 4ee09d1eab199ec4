"""Reading model files."""

from importlib import import_module

from axkit.archive import Archive
from axkit.data.propagation import Propagation
from axkit.errors import InputError
from axkit.files import PathLike
from axkit.models.base import FORMAT_VERSION, Model

# A file can name only these. Modules load on demand, as those with an encoder need torch.
_KINDS = {
    "linear": "axkit.models.linear.LinearModel",
    "sgc": "axkit.models.sgc.SGC",
    "relu": "axkit.models.relu.ReluModel",
    "gpr": "axkit.models.gpr.AffineGPR",
    "gpr-relu": "axkit.models.gpr.ReluGPR",
    "gat": "axkit.neural.gat.FrozenGAT",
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
        return getattr(import_module(module), name).from_arrays(dict(archive), **options)
