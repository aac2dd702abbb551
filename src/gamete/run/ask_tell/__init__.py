"""Runs whose candidates are asked for, and told by id in any order."""
