from pathlib import Path

import pytest

pytest.importorskip("torch_geometric")


def test_no_wrong_verdict_in_a_sample_of_the_benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    import soundness

    monkeypatch.setattr(soundness, "ALIKE", 1)  # so that the cases spread over more modules
    counts = soundness.run(500)[0]
    assert "wrong" not in {outcome for _, outcome in counts}
    for domain in ("edges", "nodes", "edges, with a budget", "nodes, with a budget"):
        assert min(counts[domain, "proved"], counts[domain, "refuted"]) > counts[domain, "undecided"]
