import itertools
import re
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.problems import notices


def test_compiling_is_announced_before_a_longer_wait_and_after_an_announced_one(capsys, monkeypatch):
    notice, said = notices.CompilingNotice(), []
    ours = ("linear.present", "search.losses", "general.search", "general.update", "relu.bounds")
    for module in ("umap.layouts", *(f"axsolve.{name}" for name in ours)):
        monkeypatch.setattr(notices, "monotonic", lambda module=module: 50 * ("relu" in module))
        dispatcher = SimpleNamespace(py_func=SimpleNamespace(__module__=module))
        notice.on_start(SimpleNamespace(data={"dispatcher": dispatcher}))
        said.append(re.findall(r"Compiling .* (\d+) seconds", capsys.readouterr().err))
    assert said == [[], ["15"], [], ["45"], [], ["15"]]


@pytest.mark.parametrize("seconds", [0.1, 600])
def test_long_work_is_foretold_once_with_its_size_and_the_cheaper_way(monkeypatch, capsys, tmp_path, seconds):
    random = np.random.default_rng(0)
    ring = sparse.eye_array(4000, k=1) + sparse.eye_array(4000, k=-1)
    model, graph = axkit.SGC(random.normal(size=(50, 3))), axkit.Graph(ring, random.random((4000, 50)) < 0.5)
    monkeypatch.setattr(
        notices, "now", itertools.count(0, seconds).__next__
    )  # each of 8 chunks takes so long
    axkit.explain(model, graph, output=tmp_path / "found")
    said = re.findall(r"will take about (.*) and write about (.*) kB\. (.*)", capsys.readouterr().err)
    assert len(said) == (seconds > 1)
    for time, size, advice in said:
        assert (time, "--by feature" in advice) == ("80 minutes", True)
        assert float(size) == pytest.approx((tmp_path / "found").stat().st_size / 1000, rel=0.2)
