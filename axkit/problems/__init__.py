"""Posing a question of a model: domains, the choice of solver, and running in chunks."""
