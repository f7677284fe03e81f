"""A game system is someone else's code. When it fails, only its own roll may suffer."""

import logging
import traceback
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from rollseal.wording.text import printable

T = TypeVar("T")

FAULTS = (Exception, SystemExit)

_ROLLSEAL = PurePath(__file__).parents[1]
_reported: set[tuple[str, str]] = set()


def contained(kind: str, action: str, work: Callable[[], T], fallback: Callable[[], T]) -> T:
    """What `work` gives, or if a system fails in it, what `fallback` does."""
    try:
        return work()
    except FAULTS as error:
        log_failure(kind, action, error)
        return fallback()


def log_failure(kind: str, action: str, error: BaseException) -> None:
    """Log a failure, but only the first of its sort, since any player can repeat it."""
    if (kind, action) not in _reported:
        _reported.add((kind, action))
        message = "The game system %s failed to %s: %s"
        logging.getLogger("rollseal").warning(message, kind, action, cause_of(error))


def cause_of(error: BaseException) -> str:
    """An error on one line, with the last place outside Rollseal that it passed through."""
    places = [
        f" ({PurePath(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not PurePath(frame.filename).is_relative_to(_ROLLSEAL)
    ]
    said = traceback.format_exception_only(error)[-1].strip()
    return printable(said[:300]) + "".join(places[-1:])
