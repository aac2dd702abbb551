"""The SQLite file and its companions: tables, pages, locks and safe reading."""
