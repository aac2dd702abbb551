"""Least squares without derivatives."""
