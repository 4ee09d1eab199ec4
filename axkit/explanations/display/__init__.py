"""Explanations as pictures and as HTML. This needs the report extra."""
