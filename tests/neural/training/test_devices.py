from types import SimpleNamespace

import pytest
import torch

from axkit import InputError
from axkit.neural.training.devices import choose_device

CPU = torch.device("cpu")


def test_devices(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == choose_device(CPU) == CPU
    with pytest.raises(InputError, match=r"no device 'cuda' here; choose one of auto, cpu$"):
        choose_device("cuda")
    for name, value in (("is_available", True), ("device_count", 2), ("current_device", 1)):
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    assert [str(choose_device(name)) for name in ("auto", "cuda", "cuda:0")] == ["cuda:1", "cuda:1", "cuda:0"]
    cases = [("node", 9_999), ("node", 10_000), ("graph", 10**6)]
    data = [SimpleNamespace(noun=noun, n_nodes=count) for noun, count in cases]
    assert [choose_device("auto", each).type for each in data] == ["cpu", "cuda", "cpu"]
    assert {choose_device("cuda", each).type for each in data} == {"cuda"}
    with pytest.raises(InputError, match="cuda:0, cuda:1"):
        choose_device("cuda:2")
