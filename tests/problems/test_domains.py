import pytest

import axkit


@pytest.mark.parametrize(
    "text", ["present+", "present+k", "present+-1", "present+1.5", "present+1001", "rows+1"]
)
def test_bad_counts_are_refused(text):
    with pytest.raises(axkit.InputError, match=r"present\+K"):
        axkit.explain(axkit.SGC([[1, 0]]), axkit.Graph([[0]], [[1]]), domain=text)
