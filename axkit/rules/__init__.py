"""Global rules: predicates, learners, scoring, logic and exports."""
