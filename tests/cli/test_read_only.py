"""An install that can write neither beside its code nor at home still works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from axsolve.numerics import compiled

SAMPLES = Path(__file__).parents[1] / "samples"


def test_kernels_run_without_a_cache(tmp_path):
    """Files stand where the cache folders would go, which stops even root."""
    shutil.copy(compiled.__file__, tmp_path)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "run.py").write_text("from compiled import kernel\nprint(kernel(lambda x: x + 1)(2))")
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    done = subprocess.run(
        [sys.executable, tmp_path / "run.py"], env=os.environ | homes, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("3\n", "")


def test_verify_runs_without_a_cache(cli, tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "home" / name)
    status, _, err = cli(
        "verify", SAMPLES / "sgc-v1.npz", SAMPLES / "papers", SAMPLES / "explanations-present-v1.npz"
    )
    assert status == 0
    assert all(line.startswith("Compiling") for line in err.splitlines())
