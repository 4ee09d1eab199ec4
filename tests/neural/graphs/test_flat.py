import numpy as np
import torch

from axkit.data.generators.motifs import spurious_motif
from axkit.neural.graphs.flat import FlatClassifier
from axkit.neural.training.loop import seeded


def test_the_flat_classifier_learns_a_shortcut():
    data = spurious_motif(1.0, counts=(90, 30, 0), validation_bias=1.0)
    with seeded(0, torch.device("cpu")):
        network = FlatClassifier(data.n_features, len(data.class_names), hidden=16)
        optimiser = torch.optim.Adam(network.parameters(), 0.01)
        for _ in range(10):
            network.batches(data).train_epoch(network.loss, data.split.train, 16, optimiser)
    network, chosen = network.eval(), data.split.validation
    assert np.mean(network.logits(data, chosen).argmax(axis=1) == data.labels[chosen]) > 0.9
