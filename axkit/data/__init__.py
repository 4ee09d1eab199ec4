"""Graphs, their readers and the demo data."""
