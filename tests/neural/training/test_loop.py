import numpy as np
import pytest
import torch

from axkit import InputError
from axkit.neural.training.loop import run_epochs, seeded

CPU = torch.device("cpu")


def counting_run(scores, **options):
    """The run and the kept weight, when the weight is the epoch's number and the scores are given."""
    network = torch.nn.Linear(1, 1)

    def train(epoch):
        assert network.training
        network.bias.data.fill_(epoch + 1)
        return 0.0

    def validate():
        assert not network.training and not torch.is_grad_enabled()
        return scores[int(network.bias) - 1]

    return run_epochs(network, train, scores and validate, **options), network.bias.item()


@pytest.mark.parametrize(
    ("scores", "options", "expected"),
    [
        ([3, 1, 2, 1, 0], {}, (5, 5, 0)),
        ([3, 1, 2, 1, 0], {"patience": 2}, (4, 2, 1)),
        ([0, 3, 0, 2, 4], {"validate_every": 2}, (5, 4, 2)),
        ([0, 0, 0, 0, 4], {"validate_every": 9}, (5, 5, 4)),
        ([(1, 2), (1, 1), (1, 3), (2, 0), (2, 0)], {}, (5, 2, (1, 1))),
        (None, {}, (5, 5, None)),
    ],
)
def test_the_best_epoch_is_kept(scores, options, expected):
    assert counting_run(scores, epochs=5, **options) == (expected, expected[1])


def test_divergence_is_an_error():
    with pytest.raises(InputError, match="diverged: the validation score is nan in epoch 2"):
        counting_run([1, np.nan], epochs=2)
    network = torch.nn.Linear(1, 1)
    with pytest.raises(InputError, match="diverged: the loss is inf"):
        run_epochs(network, lambda epoch: np.inf, epochs=1)
    with pytest.raises(InputError, match=r"diverged: the loss is 1e\+06 in epoch 3"):
        run_epochs(network, lambda epoch: 1000.0**epoch, epochs=3)
    network.bias.data.fill_(np.nan)
    with pytest.raises(InputError, match="diverged: a weight is nan"):
        run_epochs(network, lambda epoch: 0.0, epochs=1)


def test_seeding_repeats_and_leaves_the_callers_state():
    state, threads, draws = torch.get_rng_state(), torch.get_num_threads(), []
    for seed in (1, 1, 2):
        with torch.no_grad(), seeded(seed, CPU):
            assert torch.is_grad_enabled()
            draws.append(torch.rand(1).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(state, torch.get_rng_state()) and torch.get_num_threads() == threads
