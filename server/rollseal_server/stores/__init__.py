"""Where ledgers are kept: SQLite for one server, or PostgreSQL for several."""

from pathlib import Path

from rollseal.errors import InputError
from rollseal_server.stores.base import Store
from rollseal_server.stores.sqlite import SqliteStore


def sqlite_path(url: str) -> Path | None:
    return Path(url.removeprefix("sqlite:///")) if url.startswith("sqlite:///") else None


def store_at(url: str) -> Store:
    if path := sqlite_path(url):
        return SqliteStore(path)
    if not url.startswith(("postgresql://", "postgres://")):
        # The value is left out, since it may hold a password.
        raise InputError("--database must start with postgresql:// or sqlite:///.")
    try:
        from rollseal_server.stores.postgres import PostgresStore
    except ImportError:
        # Only those who installed with pip get here, since run.py installs the driver by itself.
        raise InputError(
            "PostgreSQL's driver is not installed. "
            'In Rollseal\'s folder, run: pip install ".[postgres]"'
        ) from None
    return PostgresStore(url)
