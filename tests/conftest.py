import os
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from axkit import Graph


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets; tests that need it are skipped without AXKIT_DATA."""
    if "AXKIT_DATA" not in os.environ:
        pytest.skip("AXKIT_DATA is not set")
    return Path(os.environ["AXKIT_DATA"])


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """Test processes run side by side, and the matrices here are too small to share out."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Commands keep their checkpoints in the user's cache; tests keep out of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path_factory.getbasetemp())
        yield


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: ``status, out, err = cli("explain", model, data)``."""
    from axkit.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return (stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def cuda():
    """The name of a CUDA device; tests that ask for it are skipped where there is none."""
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("no CUDA device")
    return "cuda"


@pytest.fixture(scope="session")
def citations():
    """A small graph with sparse Boolean features, three classes and few training nodes."""
    random, labels = np.random.default_rng(0), np.arange(180) % 3
    links = np.triu(random.random((180, 180)) < np.where(labels[:, None] == labels, 0.03, 0.003), 1)
    words = random.random((180, 30)) < np.where(labels[:, None] == np.arange(30) % 3, 0.2, 0.05)
    return Graph(links + links.T, words, labels, split=np.split(np.arange(180), [24, 100]))
