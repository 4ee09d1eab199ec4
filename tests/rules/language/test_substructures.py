from collections import Counter

import pytest

from axkit import InputError
from axkit.rules.language.substructures import Subtree, colourings, roots_of
from axkit.rules.language.tokens import Tokens
from tests.support.molecule_cases import TYPES, molecules


def naive(data, node, depth):
    if not depth:
        return Subtree(TYPES[data.node_types[node]])
    return Subtree.of(
        naive(data, node, 0).root, [naive(data, other, depth - 1) for other in data.adjacency[[node]].indices]
    )


def test_colourings_equal_unrolling_and_their_names_read_back():
    data = molecules(20)
    for depth, (subtrees, colours) in enumerate(colourings(data, 2)):
        assert [subtrees[colour] for colour in colours] == [
            naive(data, node, depth) for node in range(data.n_nodes)
        ]
        assert [Subtree.parse(Tokens(str(subtree))) for subtree in subtrees] == subtrees


@pytest.mark.parametrize("text", ["N(O, O, ...)", "C(N, C, ...)", "O(N, ...)"])
def test_an_open_substructure_has_at_least_its_neighbours(text):
    data, wanted = molecules(30), Subtree.parse(Tokens(text))
    around = [naive(data, node, 1) for node in range(data.n_nodes)]
    expected = [
        one.root == wanted.root and Counter(wanted.branches) <= Counter(one.branches) for one in around
    ]
    assert str(wanted) == text and any(expected)
    assert roots_of(data, [wanted]).toarray().ravel().tolist() == expected


def test_the_order_of_branches_is_free_and_many_copies_are_counted():
    assert str(Subtree.parse(Tokens("N(C, 2 O)"))) == "N(O, O, C)"
    assert str(Subtree.parse(Tokens("*(*, *, *, *, *)"))) == "*(5 *)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("C(N(O), O)", "every branch or of none"),
        ("C(C(C(C)))", "at most 2 levels"),
        ("C(N(O), ...)", "only one level deep"),
        ("C(N(O, ...))", "only one level deep"),
        ("C(N, ..., O)", r"expected '\)'"),
        ("C(N O)", "expected ','"),
    ],
)
def test_bad_substructures_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        Subtree.parse(Tokens(text))
