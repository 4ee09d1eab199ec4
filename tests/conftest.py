import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits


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
