"""Results as people read them: summaries, plots and pages."""
