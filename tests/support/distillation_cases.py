"""Fixtures: a small directed graph, and a teacher's logits on it."""

import numpy as np
import pytest
from scipy import sparse

import axkit


@pytest.fixture(scope="module")
def graph():
    random = np.random.default_rng(0)
    edges = sparse.csr_array(random.random((200, 200)) < 0.01)  # directed
    return axkit.Graph(edges, random.random((200, 8)) < 0.3, random.choice(list("abc"), 200))


@pytest.fixture(scope="module")
def logits(graph):
    """Those of a teacher that no SGC matches."""
    random = np.random.default_rng(1)
    return axkit.SGC(random.normal(size=(8, 3))).logits(graph) + random.normal(0, 0.2, (200, 3))
