"""Frozen models: a network or a linear head, with names. And the fitting that needs no torch."""
