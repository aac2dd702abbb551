"""Programs as trees (Koza, 1992), kept as rows in prefix order."""
