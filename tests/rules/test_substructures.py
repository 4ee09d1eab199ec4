import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.models.head import Gates, HeadModel
from axkit.rules.language.substructures import Subtree, colourings
from axkit.rules.language.tokens import Tokens

TYPES = ["C", "N", "O", 'odd "type"']


def molecules(count, seed=0):
    """Random trees; every other one gets a nitro group."""
    random, graphs = np.random.default_rng(seed), []
    for index in range(count):
        types = [0, *random.choice(4, random.integers(0, 7), p=[0.5, 0.2, 0.2, 0.1])]
        parents = [random.integers(node) for node in range(1, len(types))]
        if index % 2:
            parents, types = [*parents, 0, len(types), len(types)], [*types, 1, 2, 2]
        edges = np.zeros((len(types), len(types)))
        edges[parents, range(1, len(types))] = 1
        graphs.append((edges + edges.T, np.eye(4)[types]))
    return axkit.GraphCollection.from_graphs(graphs, np.arange(count) % 2, feature_names=TYPES)


def naive(data, node, depth):
    if not depth:
        return Subtree(TYPES[data.node_types[node]])
    return Subtree.of(
        naive(data, node, 0).root, [naive(data, other, depth - 1) for other in data.adjacency[[node]].indices]
    )


class NitroModel(HeadModel):
    kind, gate_noun, held_fixed, hops = "nitro", "nodes", "Embeddings", 1
    noun = "graph"
    from_arrays = None

    def arrays(self):
        return {}

    def gates(self, bound):
        around = (bound.adjacency @ bound.features).toarray()
        nitro = (bound.node_types == 1) & np.all(around == [1, 0, 2, 0], axis=1)
        items = np.arange(bound.n_nodes) - bound.offsets[bound.graph_of]
        return Gates(bound.offsets, items, np.outer(nitro, [0.0, 2.0]), np.array([1.0, 0.0]))


def test_colourings_equal_unrolling_and_their_names_read_back():
    data = molecules(20)
    for depth, (subtrees, colours) in enumerate(colourings(data, 2)):
        assert [subtrees[colour] for colour in colours] == [
            naive(data, node, depth) for node in range(data.n_nodes)
        ]
        assert [Subtree.parse(Tokens(str(subtree))) for subtree in subtrees] == subtrees


def test_the_order_of_branches_is_free_and_many_copies_are_counted():
    assert str(Subtree.parse(Tokens("N(C, 2 O)"))) == "N(O, O, C)"
    assert str(Subtree.parse(Tokens("*(*, *, *, *, *)"))) == "*(5 *)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("C(N(O), O)", "every branch or of none"),
        ("C(C(C(C)))", "at most 2 levels"),
        ("C(N O)", "expected ','"),
    ],
)
def test_bad_substructures_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        Subtree.parse(Tokens(text))


def test_rules_find_the_group_and_run_on_new_graphs_without_the_model(tmp_path):
    model, fresh = NitroModel(4, 2, feature_names=TYPES), molecules(40, seed=1)
    axkit.extract_rules(model, molecules(100)).save(tmp_path / "rules.dnf")
    rules = axkit.load_rules(tmp_path / "rules.dnf")
    assert [str(rule) for rule in rules] == ["nodes(N(O, O, C)) < 1", "nodes(N(O, O, C)) >= 1"]
    assert rules.predict(fresh).tolist() == model.predict(fresh).tolist()
