"""A whole space as rows of words: its parts, their conditions, decoding and comparing."""
