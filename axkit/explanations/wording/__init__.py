"""Records in words, and as figures for JSON."""
