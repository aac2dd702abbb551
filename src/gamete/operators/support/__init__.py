"""What the built-in operators are made from."""
