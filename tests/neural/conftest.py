import numpy as np
import pytest
import torch

from axkit import Graph


@pytest.fixture
def cuda():
    """The name of a CUDA device; tests that ask for it are skipped where there is none."""
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return "cuda"


@pytest.fixture(scope="session")
def citations():
    """A small graph with sparse Boolean features, three classes and few training nodes."""
    random, labels = np.random.default_rng(0), np.arange(180) % 3
    links = np.triu(random.random((180, 180)) < np.where(labels[:, None] == labels, 0.03, 0.003), 1)
    words = random.random((180, 30)) < np.where(labels[:, None] == np.arange(30) % 3, 0.2, 0.05)
    return Graph(links + links.T, words, labels, split=np.split(np.arange(180), [24, 100]))
