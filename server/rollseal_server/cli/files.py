"""Write people's files without harming what is in them, or another program that has them open."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from filelock import FileLock, Timeout

from rollseal.errors import InputError
from rollseal_server.keys import read_secret
from rollseal_server.settings import MARK_FILE, SECRET_FILE

PRIVATE = 0o600
_SQLITE_HEADER = b"SQLite format 3\0"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep every other `rollseal` command from writing to a file."""
    _require_folder(path)
    try:
        held = FileLock(_lock_file(path), timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"A running watch command keeps its copy in {path}. Stop it, or give another name."
        ) from None
    with held:
        yield


@contextmanager
def replacing(path: Path, *, private: bool) -> Iterator[TextIO]:
    """A draft that takes a file's place once it is whole, and is deleted if it never is."""
    path = Path(os.path.realpath(path))
    _require_folder(path)
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is write-protected. Give another name.")
    _require_unlocked(path)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(8)}.part")
    opener = partial(os.open, mode=PRIVATE if private else 0o666)
    try:
        with open(draft, "x", encoding="utf-8", newline="", opener=opener) as file:
            if path.exists() and not private:
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _require_unlocked(path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_no_server_file(path: Path) -> None:
    """Refuse a file that a server may need, whether or not that server is running."""
    path = Path(os.path.realpath(path))
    is_state = path.name in (SECRET_FILE, MARK_FILE) and _is_data_folder(path.parent)
    if is_state or _is_database_file(path):
        raise InputError(f"{path} is part of a database or a server's data. Give another name.")


def _is_database_file(path: Path) -> bool:
    database = Path(re.sub(r"(-wal|-shm|\.lock)$", "", str(path)))
    if not database.is_file():
        return False
    with database.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _is_data_folder(folder: Path) -> bool:
    with suppress(InputError, OSError):
        return bool(read_secret(folder / SECRET_FILE))
    return False


def _require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{path} can't be written: there is no folder {path.parent}.")


def _require_unlocked(path: Path) -> None:
    if _lock_file(path).exists():  # Or every export would leave one behind.
        with locked(path):
            pass


def _lock_file(path: Path) -> Path:
    """The lock beside a file. If the file itself were locked, nobody on Windows could read it."""
    path = Path(os.path.realpath(path))
    return path.with_name(f".{path.name}.rollseal-lock")
