import axkit


def test_the_counterexample_adds_the_users_column():
    model = axkit.SGC([[2, 0], [0, 1], [0, 3]], feature_names=["a", "b", "c"])
    graph = axkit.Graph([[0]], [[0, 1, 0]], feature_names=["c", "a", "b"])
    verdict = axkit.verify(model, graph, 0, [(0, 1)], domain="present+1")
    assert verdict.counterexample.toarray().tolist() == [[1, 1, 0]]
    assert verdict.flips
    assert 'add:     "c"' in str(verdict)
