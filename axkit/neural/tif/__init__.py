"""TIF, the tree-like interpretable framework (Yang et al., ICLR 2025)."""
