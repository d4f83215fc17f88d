"""Chooses a store from the settings."""

import tempfile
from pathlib import Path

from gamehall.api.runtime import StartupError
from gamehall.store.base import Store
from gamehall.store.sqlite import SqliteStore


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise StartupError(f"cannot write to the data folder {folder}: {cause}; choose another with --data") from None


async def open_store(game: str, data: Path, database: str | None) -> Store:
    """`{game}` in the database's URL stands for the game's name."""
    if database:
        # Imported here, to spare a hall on SQLite the driver's start-up time and memory.
        from gamehall.store.postgres import PostgresStore

        return await PostgresStore.open(database.strip().replace("{game}", game), game)
    require_writable(data)
    return SqliteStore(data / f"{game}.sqlite")
