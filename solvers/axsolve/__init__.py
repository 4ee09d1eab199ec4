"""Margin systems and their solvers."""
