"""Searches for the best solution in every cell that descriptors mark out."""
