"""Training must learn offsets and rare classes, or say that it learnt nothing."""

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from tests.support.learning_cases import offset_graph


def test_plain_sgc_is_the_usual_fit(citations):
    assert axkit.train(citations, "sgc", hops=1).fingerprint == axkit.SGC.fit(citations, hops=1).fingerprint


def test_the_wrong_data_are_refused(citations):
    with pytest.raises(InputError, match="sgc classifies nodes, and this is a collection"):
        axkit.train(GraphCollection(np.zeros((2, 2)), np.eye(2), [1, 1], [0, 1]), "sgc")
    with pytest.raises(InputError, match="training needs labels"):
        axkit.train(citations.replace(labels=None), "gpr")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: axkit.SGC.fit("Cora"), "one axkit.Graph, got str"),
        (lambda graph: axkit.SGC.fit(graph, seed="1"), "seed must be"),
        (lambda graph: axkit.train(graph, binarize="no"), "binarize must be"),
        (lambda graph: axkit.train(graph, np.eye(2)), "unknown model"),
        (lambda graph: axkit.train(graph, hidden=8), "sgc has no option 'hidden'"),
        (
            lambda graph: axkit.train(graph.replace(features=graph.features[:, :0], feature_names=[])),
            "feature",
        ),
        (lambda graph: axkit.distill(graph.labels, graph, seed=-1), "seed must be"),
        (lambda graph: axkit.SGC(np.eye(2), shift=[1]), "a shift per class"),
    ],
)
def test_wrong_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(offset_graph(0, 1))
