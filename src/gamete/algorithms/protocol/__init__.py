"""What every algorithm provides, and the ways of running one from another."""
