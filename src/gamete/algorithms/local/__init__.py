"""Searches from one point of the unit box. Each offers a round of points, and learns from it."""
