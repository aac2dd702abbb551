"""Compiled steps and their cache: all that touches Numba's insides."""
