"""Margin systems and their solvers. Arrays in, arrays out.

`system` states the one question that every form answers. `linear` is the explicit linear form and
`factorised` the fast one. This package serves axkit; its names are not a public interface.
"""
