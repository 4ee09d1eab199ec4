"""Global rules. `extraction` makes a `ruleset.Classifier`, which is the public face of all the rest.

Each of these imports only from those before it: `language`, `logic`, `scoring`, `learners`, `files`,
`as_model`, `exports`, `difference` and `html`.
"""
