"""Read a chat message or a macro from the command line, and ask which reading was meant."""

import re
from collections.abc import Mapping
from typing import cast

from rollseal import CheckError, InputError, MacroRoll, read_macro
from rollseal.values import DialectName
from rollseal_server.cli.output import is_interactive, pick, say

_NAME = re.compile(r"@([\w.]+)(?![\w.-])|[@%]\{([^{}]+)\}|\?\{([^{}|]+)")


def read_message(
    text: str, data: Mapping[str, str], dialect: DialectName | None
) -> list[MacroRoll]:
    while True:
        try:
            return read_macro(text, data=data, dialect=dialect)
        except CheckError as refused:
            _require_value(text, data, refused)
            if not (refused.readings and is_interactive()):
                raise
            say(f"{refused.plain} Which do you mean?")
            captions = [f"{each.formula}  ({each.meaning})" for each in refused.readings]
            if (index := pick(captions, "press Enter for none")) is None:
                raise InputError("Nothing was rolled.") from None
            meant = refused.readings[index]
            text, dialect = meant.formula, cast("DialectName", meant.dialect)


def _require_value(text: str, data: Mapping[str, str], refused: CheckError) -> None:
    """Where a name is what was refused, say how a command is given its value."""
    found = _NAME.match(text, refused.column - 1) if refused.column else None
    if found and (name := found[found.lastindex or 0]) not in data and not refused.readings:
        raise InputError(f'{refused}\nTo give it one, add --data "{name}=VALUE".')
