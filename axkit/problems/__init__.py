"""From a model and its data to one `axsolve.problem.Problem` a target. Start at `posing.pose`."""
