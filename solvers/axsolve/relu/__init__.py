"""Margin systems with one ReLU layer."""
