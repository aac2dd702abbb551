"""Populations, state, goals, ranking, random numbers, checks and errors."""
