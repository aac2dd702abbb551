"""Reading people's own stops from a spreadsheet."""
