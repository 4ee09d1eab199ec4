"""The solver for graph classifiers: exact tables of what each node adds to the pool, and their least sum.

Bounds are of no use through the many ReLUs of a GIN, but a node has few distinct surroundings. `diagrams`
lists them, `rounded` and `tables` evaluate them, `head` turns the lead into a sum of one term a node, and
`sums` minimises that. A proof rests on those, and on `branching` covering every case. `attacks` just choose
where to look. Where tables would be too wide, the general solver takes over.
"""
