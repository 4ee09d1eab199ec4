"""Whole features as the variables: one is fixed at every node, or free at every node."""
