"""JSON that every reader reads alike. Anything else could show two readers two things."""

import json
import math
from typing import Any

from rollseal.values import MAX_INTEGER

MAX_DEPTH = 16


def require_plain(data: bytes) -> None:
    """Raise `ValueError` for a repeated name, too large a number, or deep nesting."""
    _require_plain(json.loads(data.decode(), object_pairs_hook=_object), MAX_DEPTH)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def _require_plain(value: object, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise ValueError("it is nested too deeply")
        for each in value.values() if isinstance(value, dict) else value:
            _require_plain(each, levels_left - 1)
    elif isinstance(value, int) and abs(value) > MAX_INTEGER:
        raise ValueError("a whole number is beyond ±2^53")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is too large")
