"""The default model for tables, and what users read of it."""

import numpy as np
import pandas as pd
import pytest

import axkit


def bank(count=900, **choices):
    random = np.random.default_rng(0)
    nodes = pd.DataFrame(
        {"id": [f"A{i}" for i in range(count)], "at": 1.7e9 + random.integers(0, 500, count)}
    )
    nodes["country"], nodes["plan"] = (
        random.choice(["CY", "DE", "US"], count),
        random.choice(["a", "b", "c"], count),
    )
    source, target = random.integers(0, count, (2, 2 * count))
    amount = random.lognormal(5, 1, len(source)).round(2)
    from_cy = np.bincount(target, amount * (nodes.country.to_numpy()[source] == "CY"), count)
    nodes["label"] = (nodes.plan == "c") & (from_cy > 0.5 * np.bincount(target, amount, count))
    edges = pd.DataFrame(
        {"source": nodes.id.to_numpy()[source], "target": nodes.id.to_numpy()[target], "amount": amount}
    )
    return axkit.Graph.from_pandas(
        nodes, edges, weight="amount", repeats="sum", **{"directed": True} | choices
    )


@pytest.fixture(scope="module")
def trained():
    return axkit.train(graph := bank()), graph


def test_it_finds_a_rule_about_senders_and_explains_it_in_the_tables_words(trained, tmp_path):
    model, graph = trained
    assert np.mean((model.predict(graph) == graph.labels)[graph.split.test]) > 0.98
    flagged = np.flatnonzero(model.predict(graph))[:10]
    axkit.explain(model, graph, flagged).save(tmp_path / "why.npz")
    for each in axkit.load_explanations(tmp_path / "why.npz", model=model, graph=graph):
        assert '(itself): plan = "c"' in str(each)
        assert "(sender, amount " in str(each)
        assert {("plan", "c"), ("country", "CY")} <= set(
            each.to_frame()[["feature", "value"]].itertuples(False, None)
        )
        assert {"plan=a", "plan=c"} <= set(np.array(graph.feature_names)[each.features_at([each.target])])
    axkit.explain(model, graph, flagged).save(tmp_path / "why.csv")
    assert all(audit.verdict.minimal for audit in axkit.audit(model, graph, tmp_path / "why.csv"))
    assert ': country from "CY" to ' in str(
        axkit.why_not(model, graph, flagged[0], keep={"features": "plan"})
    )
    assert '(country = "CY")' in str(axkit.explain(model, graph, flagged[:1], domain="edges")[flagged[0]])


def test_negative_weights_and_undirected_edges_train_and_explain():
    graph = bank(200, directed=False)
    signed = graph.replace(adjacency=-graph.adjacency)
    assert axkit.explain(axkit.train(signed), signed, range(5)).minimal.all()


def test_words_flags_and_the_options_of_sgc_keep_sgc_and_present(trained):
    assert axkit.train(trained[1], hops=1).kind == "sgc"
    assert axkit.train(trained[1], binarize=True).domain == "present"
    papers = axkit.train(axkit.load_graph("tests/samples/papers"))
    assert (papers.kind, papers.domain, papers.ranges) == ("sgc", "present", None)
    with pytest.raises(axkit.InputError, match="linear has no option 'hops'"):
        axkit.train(trained[1], "linear", hops=1)


def test_sage_freezes_to_what_torch_computes(trained):
    torch = pytest.importorskip("torch")
    from axkit.neural.nodes.sage import SageNetwork

    graph, network = trained[1], SageNetwork(trained[1].n_features, 2, hops=2).double()
    network.initialise(graph)
    with torch.no_grad():
        for bias in network.biases:
            bias.normal_()
        logits = network(network.inputs(graph, np.arange(20))).numpy()
    assert network.frozen().logits(graph)[:20] == pytest.approx(logits)
    assert axkit.train(graph, "sage", epochs=5).domain == "observed"
    with pytest.raises(axkit.InputError, match="SCAR calibrates"):
        axkit.train(graph, "sage", scar=True)
