"""An outside program as a fitness."""
