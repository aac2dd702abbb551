"""An evolution strategy for thousands of real genes."""
