"""Problems and their solvers. Arrays in, arrays out. It serves axkit; its names are not a public interface.

Each of these imports only from those before it: `numerics`, `network`, `problem` (the one question that every
solver answers), `fixed_sets`, `search`, and then the solvers, `linear` and `relu`.
"""
