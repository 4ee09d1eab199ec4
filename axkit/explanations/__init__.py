"""Explaining and verifying.

Each of these imports only from those before it: `records`, `judging`, `wording`, `files`, `display`,
`results` and `asking`.
"""
