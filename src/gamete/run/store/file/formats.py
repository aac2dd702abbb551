"""Making a store's tables, and bringing those of an earlier format up to date."""

from gamete.run.store.file.arrays import PagedArrays
from gamete.run.store.file.database import (
    APPLICATION,
    FORMAT,
    TABLES,
    Database,
    text_checksum,
)
from gamete.run.store.file.rows import checksum, journal_document


def start_empty(database: Database) -> None:
    """Replace whatever is stored by empty tables. Call it in a transaction."""
    for name, columns in TABLES.items():
        database.execute(f"DROP TABLE IF EXISTS {name}")
        database.execute(f"CREATE TABLE {name} ({columns})")
    database.put("journal", {"last": 0, "writer": None})
    _declare_format(database)


def migrate(database: Database) -> None:
    """Turn format 1 into format 2, wholly or not at all."""
    if database.format != 1:
        return
    database.execute("PRAGMA journal_mode = DELETE")  # This takes in a leftover -wal file.
    functions = database.connection.create_function
    functions("text_checksum", 2, text_checksum)
    functions("row_checksum", -1, lambda *row: checksum((*row, None, None)))
    with database.transaction():
        journal = journal_document(database)
        database.execute("ALTER TABLE documents ADD COLUMN checksum INTEGER")
        database.execute("UPDATE documents SET checksum = text_checksum(name, json)")
        for column in ("origin TEXT", "replaces INTEGER", "checksum INTEGER"):
            database.execute(f"ALTER TABLE evaluations ADD COLUMN {column}")
        database.execute(
            "UPDATE evaluations SET checksum = row_checksum("
            "id, generation, batch, place, genes, outputs, extras, kind, message, seconds)"
        )
        database.put("journal", journal)
        for arrays in map(PagedArrays, ("state/", "result/")):
            arrays.read(database)
            arrays.write_checksum(database)
        _declare_format(database)


def _declare_format(database: Database) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    database.format = FORMAT
