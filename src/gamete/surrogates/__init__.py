"""Models that predict scores from the evaluations so far."""
