import shutil

import pytest

from tests.support.command_cases import DATA, MODEL


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MODEL, "model.npz")
    shutil.copytree(DATA, "data")
    return tmp_path
