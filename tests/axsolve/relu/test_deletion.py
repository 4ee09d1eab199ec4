import axkit
from tests.axsolve.cases import wide_case


def test_with_little_work_a_set_is_still_proved_and_verify_agrees(monkeypatch):
    model, graph = wide_case(1, n_features=12)
    thorough, hurried = (axkit.explain(model, graph, time_limit=limit) for limit in (30, 1e-9))
    monkeypatch.setattr("axsolve.relu.deletion.explain_work", lambda _: 1e5)
    monkeypatch.setattr("axsolve.relu.problem.explain_work", lambda _: 1e5)
    for found in (*hurried, *axkit.explain(model, graph), *thorough):
        verdict = axkit.verify(model, graph, found.target, found)
        assert verdict.sufficient and (verdict.minimal or not found.minimal)
    assert all(found.minimal for found in thorough)
    assert not all(found.minimal for found in hurried)
