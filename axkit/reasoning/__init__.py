"""Explaining and verifying predictions."""
