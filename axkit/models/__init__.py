"""Frozen models and their lowerings to margin systems."""
