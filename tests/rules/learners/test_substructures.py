import numpy as np

import axkit
from axkit.models.head import Gates, HeadModel
from tests.support.molecule_cases import TYPES, molecules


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


def test_rules_find_the_group_and_run_on_new_graphs_without_the_model(tmp_path):
    model, fresh = NitroModel(4, 2, feature_names=TYPES), molecules(40, seed=1)
    axkit.extract_rules(model, molecules(100)).save(tmp_path / "rules.dnf")
    rules = axkit.load_rules(tmp_path / "rules.dnf")
    assert [str(rule) for rule in rules] == ["nodes(N(O, O, C)) < 1", "nodes(N(O, O, C)) >= 1"]
    assert rules.predict(fresh).tolist() == model.predict(fresh).tolist()
