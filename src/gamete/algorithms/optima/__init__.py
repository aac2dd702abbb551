"""The search for every separate optimum."""
