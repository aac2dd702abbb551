"""Algorithms that are built around another."""
