"""The solver for any network: outward-rounded bounds, a search for counterexamples, and branching.

A proof rests only on `rows`, `curves`, `extremes`, `intervals`, `linear_bounds` and `update`, and on `search`
covering every case. `blame` and `descent` just choose where to look.
"""
