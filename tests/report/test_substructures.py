import numpy as np

import axkit
from axkit.explanations.parts import Part
from axkit.report.substructures import kept_groups
from tests.support.molecule_cases import TYPES, NitroModel, molecules


def test_groups_are_kept_nodes_with_their_kept_neighbours():
    chain = np.eye(9, k=1) + np.eye(9, k=-1)
    data = axkit.GraphCollection.from_graphs(
        [(chain, np.eye(4)[[2, 1, 2, 0, 0, 1, 0, 2, 0]])], feature_names=TYPES
    )
    kept = np.array([1, 1, 1, 0, 1, 1, 0, 1, 0], bool)
    [groups] = kept_groups(data, [Part(kept, (data.adjacency * np.outer(kept, kept)).tocsr())])
    assert set(map(str, groups)) == {"N(O, O, ...)", "N(C, ...)", "O"}


def test_the_page_draws_what_is_kept_and_an_example_of_each_rule():
    html = axkit.make_report(NitroModel(4, 2, feature_names=TYPES), molecules(60), nodes=[]).html
    assert "<code>N</code><br><b>24 of 24</b>" in html and "24 keep nothing" in html
    assert html.count("A graph that this rule decides") == 2
