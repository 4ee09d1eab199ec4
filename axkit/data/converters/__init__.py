"""The arguments of Graph and GraphCollection, from the objects of other libraries. None is imported."""
