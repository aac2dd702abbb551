"""Bayesian optimisation: Gaussian processes choose each evaluation of a small budget."""
