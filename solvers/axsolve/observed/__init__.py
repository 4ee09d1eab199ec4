"""Problems whose variables are the cells of a table: a number within a range, or one category of several."""
