"""Records in files: axkit's own archives, and CSV tables."""
