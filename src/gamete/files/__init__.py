"""Reading text, and reading and writing spreadsheets."""
