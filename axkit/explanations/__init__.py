"""Explaining and verifying. From the top down: asking, results, wording and files, records."""
