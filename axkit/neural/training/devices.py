"""Where torch runs."""

import torch

from axkit.errors import InputError


def choose_device(device: str | torch.device = "auto") -> torch.device:
    """The device named, if this machine has it. "auto" is the current CUDA device, or else the CPU."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    name = str(device)
    if name == "cpu" or (name == "auto" and not count):
        return torch.device("cpu")
    if name in ("auto", "cuda") and count:
        return torch.device("cuda", torch.cuda.current_device())
    present = ["auto", "cpu", *(f"cuda:{index}" for index in range(count))]
    if name not in present:
        raise InputError(f"there is no device {name!r} here; choose one of {', '.join(present)}")
    return torch.device(name)
