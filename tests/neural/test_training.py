import numpy as np
import pytest
import torch
from scipy import sparse

from axkit import InputError
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import run_epochs, seeded
from axkit.neural.training.matrices import DenseMatrix, SparseMatrix
from axkit.neural.training.state import state_arrays, with_state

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
        ([0, 1, 3, 2, 4], {"warm_up": 2}, (5, 4, 2)),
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


def test_devices(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == choose_device(CPU) == CPU
    with pytest.raises(InputError, match=r"no device 'cuda' here; choose one of auto, cpu$"):
        choose_device("cuda")
    for name, value in (("is_available", True), ("device_count", 2), ("current_device", 1)):
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    assert [str(choose_device(name)) for name in ("auto", "cuda", "cuda:0")] == ["cuda:1", "cuda:1", "cuda:0"]
    with pytest.raises(InputError, match="cuda:0, cuda:1"):
        choose_device("cuda:2")


def test_state_goes_to_arrays_and_back():
    first, second = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    assert torch.equal(with_state(second, state_arrays(first)).weight, first.weight)
    with pytest.raises(InputError, match="do not fit the network: 'weight'"):
        with_state(torch.nn.Linear(4, 2), state_arrays(first))


@pytest.mark.parametrize("form", [SparseMatrix, DenseMatrix])
def test_products_and_their_gradients_share_one_dropout_mask(form):
    given = sparse.csr_array(np.triu(np.random.default_rng(0).normal(size=(60, 50))))
    identity = torch.eye(50, dtype=torch.float64, requires_grad=True)
    matrix = form(given, identity)
    assert np.array_equal(matrix.times(identity).detach(), given.toarray())
    with seeded(0, CPU):
        dropped, upstream = matrix.times(identity, 0.75), torch.rand(60, 50, dtype=torch.float64)
        dropped.backward(upstream)
        assert not torch.equal(dropped, matrix.times(identity, 0.75))
    assert torch.allclose(identity.grad, dropped.T @ upstream)
    factors = dropped.detach().numpy()[given.nonzero()] / given.data
    assert set(factors) == {0, 4} and factors.mean() == pytest.approx(1, abs=0.15)
