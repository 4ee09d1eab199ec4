import pytest
import torch

from axkit import InputError
from axkit.neural.training.state import state_arrays, with_state


def test_state_goes_to_arrays_and_back():
    first, second = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    assert torch.equal(with_state(second, state_arrays(first)).weight, first.weight)
    with pytest.raises(InputError, match="do not fit the network: 'weight'"):
        with_state(torch.nn.Linear(4, 2), state_arrays(first))
