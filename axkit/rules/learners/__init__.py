"""One learner for each kind of rules. Each returns ever larger rule sets; the last is the result."""
