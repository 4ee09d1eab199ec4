"""Matcha (Bao et al., ICLR 2025) and the GPR-GNN that it adapts. A frozen one needs no torch."""
