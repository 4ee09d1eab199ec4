import itertools
import re
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.problems import notices


def test_any_kernel_of_ours_says_once_that_it_compiles(capsys):
    notice, said = notices.CompilingNotice(), []
    for module in ("umap.layouts", "axsolve.linear.present", "axsolve.general.search"):
        dispatcher = SimpleNamespace(py_func=SimpleNamespace(__module__=module))
        notice.on_start(SimpleNamespace(data={"dispatcher": dispatcher}))
        said.append("Compiling" in capsys.readouterr().err)
    assert said == [False, True, False]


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
