"""Finding the best solutions of a noisy fitness, with any algorithm."""
