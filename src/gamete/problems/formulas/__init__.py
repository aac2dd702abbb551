"""Symbolic regression: finding a formula for a table of measurements."""
