"""Copies of a SQLite ledger: into another data folder, or into PostgreSQL.

A copy lacks the entries that come after it was made. So whichever copy is not the live one is
marked, and its first start tells each table that it was restored. The file that `migrate` leaves
behind is marked as moved, because one forgotten `--database` would otherwise serve it or save it.
"""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from rollseal.errors import InputError
from rollseal_server.keys import create_secret, read_secret
from rollseal_server.settings import LEDGER_FILE, SECRET_FILE, Settings
from rollseal_server.stores import sqlite_path, store_at
from rollseal_server.stores.queries import Queries
from rollseal_server.stores.schema import RELATIONS
from rollseal_server.stores.sqlite import SqliteQueries, SqliteStore

MOVED = "moved"
"""The mark on a ledger that `migrate` has copied. Any other copy's is "yes"."""


def back_up(settings: Settings, destination: Path) -> int:
    """Make a data folder from one that may be in use. Returns the number of entries in it."""
    if (source := sqlite_path(settings.database_url)) is None:
        raise InputError(
            "Back up PostgreSQL with pg_dump, and keep a copy of the secret beside it. "
            "After restoring it, start the first node with --restored, which tells the tables."
        )
    _require_ledger(source)
    with closing(SqliteQueries(source, writing=False)) as live:
        if live.meta().get("copy") == MOVED:
            raise InputError(
                f"The tables in {settings.data} were moved to another database, so this backup "
                "would lack every roll since. Back up that database instead: PostgreSQL with "
                "pg_dump. Keep a copy of the secret beside it."
            )
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is already in use. A backup needs a new or empty folder.")
    secret = read_secret(settings.data / SECRET_FILE)
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The ledger gets its name last, so an unmarked or partial copy can never be served.
    with TemporaryDirectory(dir=destination) as scratch:
        (draft := Path(scratch, LEDGER_FILE)).touch(0o600)
        with closing(SqliteQueries(source, writing=False)) as live:
            live.execute("VACUUM INTO ?", (str(draft),))
        with closing(SqliteQueries(draft, writing=True)) as copy:
            copy.set_meta("copy", "yes")
            copy.set_stamp(0)  # The live ledger's log is not this copy's.
            [(entries,)] = copy.execute("SELECT count(*) FROM entries")
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        create_secret(destination / SECRET_FILE, secret)
        draft.replace(destination / LEDGER_FILE)
    return int(entries)


async def migrate(data: Path, url: str) -> int:
    """Copy a stopped server's ledger into an empty database. Returns the number of entries."""
    _require_ledger(path := data / LEDGER_FILE)

    def fill(target: Queries) -> int:
        target.lock(None)
        if "key" in target.meta():
            raise InputError("That database already holds a ledger. It must be a new, empty one.")
        with closing(SqliteQueries(path, writing=False)) as source:
            for name, value in source.meta().items():
                target.set_meta(name, "yes" if (name, value) == ("copy", MOVED) else value)
            for relation in RELATIONS:
                rows = source.connection.execute(f"SELECT * FROM {relation}")
                while chunk := rows.fetchmany(1024):
                    target.insert(relation, chunk)
        return int(target.execute("SELECT count(*) FROM entries")[0][0])

    async with SqliteStore(path) as old, store_at(url) as new:
        entries = await new.write(fill)
        await old.write(lambda source: source.set_meta("copy", MOVED))
    return entries


def _require_ledger(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no ledger at {path}. Give the server's folder with --data.")
