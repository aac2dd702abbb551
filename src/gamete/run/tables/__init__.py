"""Solutions and their results as the rows of a sheet or a DataFrame, and back."""
