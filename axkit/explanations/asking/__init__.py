"""The public functions. Each poses a setting, puts its problems to work, and returns a result."""
