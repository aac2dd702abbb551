"""Spaces whose solutions are a user's own objects."""
