import numpy as np
import pytest
import torch

from axkit.data.generators.motifs import spurious_motif
from axkit.neural.graphs.batches import Batches
from axkit.neural.graphs.encoders import PROPAGATIONS
from axkit.neural.graphs.selection import validator

LIKE = torch.zeros(0, dtype=torch.float64)


@pytest.fixture(scope="module")
def motifs():
    return spurious_motif(counts=(12, 6, 40), directed=True)


def test_the_validator_scores_only_its_graphs(motifs):
    batches = Batches(motifs, PROPAGATIONS["gin"], LIKE)
    always_cycle = validator(lambda batch: torch.eye(3)[[0] * len(batch)], batches, np.array([0, 1, 3, 6]))
    assert always_cycle()[0] == -0.75
