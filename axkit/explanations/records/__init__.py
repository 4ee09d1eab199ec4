"""Results as plain data. Nothing here prints, stores or draws."""
