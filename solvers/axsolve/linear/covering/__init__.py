"""The cheapest sufficient set, as a covering problem. Start at `cheapest`."""
