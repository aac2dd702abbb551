"""What a run keeps of all that it evaluates."""
