"""The fast path for linear models. Start at `solver` for a graph, or `problem` for one target."""
