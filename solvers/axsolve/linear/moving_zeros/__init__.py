"""The boolean and box domains, without listing the zeros. Start at `bands`."""
