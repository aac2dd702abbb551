"""What a run gives to its user."""
