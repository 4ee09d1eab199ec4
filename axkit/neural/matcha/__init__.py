"""Matcha (Bao et al., ICLR 2025) and the GPR-GNN that it adapts. A frozen one needs no torch.

Each step predicts soft labels, and lowers the share of the embeddings' variance that lies within those
classes. The default is 30 steps of size 1. The soft labels come from a base method:

- tent: BatchNorm with the target's statistics, after 10 steps that lower entropy
- t3a: the mean direction of each class's 2,000 surest nodes
- erm: the model itself

That BatchNorm, or those directions, are frozen into the result too.
"""
