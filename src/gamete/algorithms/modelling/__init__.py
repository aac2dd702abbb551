"""Gaussian processes of a run's outputs, for the searches that choose or judge by them."""
