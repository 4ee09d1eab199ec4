"""The fast path for one ReLU layer. Start at `solver` for a graph, or `problem` for one target."""
