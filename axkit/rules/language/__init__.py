"""What rules are made of, and how they run: quantities, conditions and the two kinds of classifier."""
