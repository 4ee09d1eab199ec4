"""A torch module's state as the named arrays of a model file, and back."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import torch
from torch import nn

from axkit.arrays import Floats, frozen_floats
from axkit.errors import InputError, some

Network = TypeVar("Network", bound=nn.Module)


def state_arrays(network: nn.Module) -> dict[str, Floats]:
    """Read-only float64 copies of a module's parameters and buffers."""
    return {name: frozen_floats(value.cpu().numpy(), name) for name, value in network.state_dict().items()}


def with_state(network: Network, arrays: Mapping[str, Any]) -> Network:
    """The module in eval mode, holding these arrays in its own precision (see `Module.double`)."""
    shapes = {name: tuple(value.shape) for name, value in network.state_dict().items()}
    given = {name: np.shape(array) for name, array in arrays.items()}
    if wrong := sorted({name for name, _ in shapes.items() ^ given.items()}):
        raise InputError(f"the weights do not fit the network: {some(wrong)}")
    network.load_state_dict({name: torch.tensor(frozen_floats(arrays[name], name)) for name in shapes})
    return network.eval()
