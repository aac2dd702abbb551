"""One SQLite file that keeps a run. docs/stores.md describes its format."""
