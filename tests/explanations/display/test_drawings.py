from collections import Counter

import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from scipy import sparse

import axkit
from axkit.drawing.pictures import BLUE, GREY, RED


def star(leaves, directed=False, weights=1.0):
    """Node 0 leans to class "no" by itself; only its first neighbour makes it "yes"."""
    ends = np.arange(1, leaves + 1), np.zeros(leaves, int)
    edges = sparse.csr_array((np.broadcast_to(weights, leaves).copy(), ends), (leaves + 1,) * 2)
    features = np.zeros((leaves + 1, 2))
    features[0, 0], features[1, 1] = 1, 1000
    graph = axkit.Graph(
        edges if directed else edges + edges.T, features, node_ids=[f"$n{i}$" for i in range(leaves + 1)]
    )
    return axkit.SGC(np.eye(2), hops=1, class_names=["no", "yes"], directed=directed), graph


def parts(figure):
    """How many links have each colour, all the text, and the legend."""
    (axes,) = figure.axes
    lines = [each for each in axes.collections if isinstance(each, LineCollection)]
    links = Counter(to_hex(each.get_color()[0]) for each in lines for _ in each.get_segments())
    return links, [text.get_text() for text in axes.texts], [t.get_text() for t in axes.get_legend().texts]


def test_kept_edges_are_strong_and_the_rest_faint(tmp_path):
    (explanation,) = axkit.explain(*star(4), [0], domain="edges")
    figure = explanation.draw(tmp_path / "why.svg")
    links, texts, legend = parts(figure)
    assert links == {BLUE: 1, GREY: 3}
    assert {'Node "$n0$" → yes', "1 of 4 edges kept", '"$n1$"'} <= set(texts)
    assert legend == ["target", "deletable", "kept"]
    assert "$n1$" in (tmp_path / "why.svg").read_text()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_arrows_point_to_the_receiver_and_weights_are_written():
    figure = axkit.explain(*star(3, True, [5200, 0.25, 7]), [0], domain="edges")[0].draw()
    target = figure.axes[0].collections[0].get_offsets()[0]
    assert len(figure.axes[0].patches) == 3
    for arrow in figure.axes[0].patches:
        assert arrow.get_arrowstyle().arrow == "-|>"
        assert np.allclose(arrow._posA_posB[1], target)
    assert {"5,200", "0.25", "7"} <= set(parts(figure)[1])


@pytest.mark.parametrize("domain", ["edges", "nodes"])
def test_a_hub_is_cut_and_says_so(domain):
    links, texts, _ = parts(axkit.explain(*star(300), [0], domain=domain)[0].draw())
    assert links == {BLUE: 1, GREY: 6}
    assert f"1 of 300 {domain} kept. Not drawn: 293 deletable" in texts


def test_a_dense_neighbourhood_is_drawn_as_paths_to_the_target():
    graph = axkit.Graph(1 - np.eye(60), np.ones((60, 1)))
    figure = axkit.explain(axkit.SGC([[1, 0]], hops=1), graph, [7])[7].draw()
    links, texts, _ = parts(figure)
    assert links == {GREY: 44}
    assert "45 of 60 nodes within 1 hop; 44 of their 990 edges" in texts


def test_a_refuted_verdict_shows_the_claim_and_the_deletion():
    links, _, legend = parts(axkit.verify(*star(2), 0, [[0, 2]], domain="edges").draw())
    assert links == {BLUE: 1, RED: 1}
    assert legend == ["target", "claimed", "deleted: another class wins"]
    assert "changed: another class wins" in parts(axkit.verify(*star(2), 0, []).draw())[2]


def test_what_is_missing_is_not_drawn():
    with pytest.raises(axkit.InputError, match="only a refuted"):
        axkit.verify(*star(2), 0, [[0, 1]], domain="edges").draw()
    with pytest.raises(axkit.InputError, match="no explanation"):
        axkit.explain(*star(2), [0], margin=1e6)[0].draw()


@pytest.mark.parametrize("domain", ["edges", "nodes", "present"])
@pytest.mark.parametrize("loops", [0, 1])
def test_a_node_without_neighbours_is_drawn(domain, loops):
    graph = axkit.Graph(loops * np.eye(2), np.eye(2))
    assert "0" in parts(axkit.explain(axkit.SGC(np.eye(2)), graph, [0], domain=domain)[0].draw())[1]
