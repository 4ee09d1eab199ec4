"""A `Setting` for each solver: what it honours, and how axsolve is called. `posing.SOLVERS` lists them."""
