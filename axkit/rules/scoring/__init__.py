"""How good rules are: a `trial` measures them, and gives `results`."""
