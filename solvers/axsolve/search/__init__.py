"""Searches that serve any form of problem."""
