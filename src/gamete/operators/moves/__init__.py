"""Small changes to one solution, for annealing, and what is learned about which of them pay."""
