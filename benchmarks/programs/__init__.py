"""Genetic programming beside DEAP, on the problems of its examples."""
