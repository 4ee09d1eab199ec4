"""Exact sums, compilation and the clock."""
