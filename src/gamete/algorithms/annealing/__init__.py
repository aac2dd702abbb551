"""Simulated annealing that tunes itself."""
