"""Least-squares problems, against SciPy."""
