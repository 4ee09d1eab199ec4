from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import InputError

SAMPLES = Path(__file__).parents[2] / "samples"


def test_claims_are_refused_where_their_ids_name_other_graphs(tmp_path):
    model, folder = axkit.load_model(SAMPLES / "gin-v2.npz"), axkit.load_graph(SAMPLES / "molecules")
    targets = np.flatnonzero(np.diff(folder.sizes))[:3] + 1
    from_zero = folder.replace(graph_ids=range(len(folder)))  # as a PyG data set counts them
    axkit.explain(model, from_zero, targets).save(path := tmp_path / "claims.csv")
    assert [each.verdict.sufficient for each in axkit.audit(model, from_zero, path)] == [True] * 3
    with pytest.raises(InputError, match=r"line 2: .* another graph than .* TU folder from 1"):
        axkit.audit(model, folder, path)
