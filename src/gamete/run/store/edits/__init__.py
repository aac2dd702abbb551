"""Noticing that a fitness, or anything that it reaches, has been edited."""
