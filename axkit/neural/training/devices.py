"""Where torch runs."""

from typing import Any

import torch

from axkit.errors import InputError

_LARGE = 10_000  # nodes


def choose_device(device: str | torch.device = "auto", data: Any = None) -> torch.device:
    """The device named, if this machine has it. "auto" is the current CUDA device, or else the CPU.

    For a small graph or a collection of graphs as `data`, "auto" is the CPU: a step is then too little work
    to make up for launching it on a GPU.
    """
    small = data is not None and (data.noun == "graph" or data.n_nodes < _LARGE)
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    name = str(device)
    if name == "cpu" or (name == "auto" and (small or not count)):
        return torch.device("cpu")
    if name in ("auto", "cuda") and count:
        return torch.device("cuda", torch.cuda.current_device())
    present = ["auto", "cpu", *(f"cuda:{index}" for index in range(count))]
    if name not in present:
        raise InputError(f"there is no device {name!r} here; choose one of {', '.join(present)}")
    return torch.device(name)
