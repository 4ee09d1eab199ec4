"""A checker for axkit's certificates. It uses the standard library, exact arithmetic and nothing of axkit.

`margins` works out a prediction's inequalities from the neighbourhood, weights and features in a file.
`claims` checks sufficiency, minimality and the size bound against them. `digest` notices edits.
`cli` reads the file and reports.
"""
