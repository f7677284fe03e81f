"""Commands that a message tells someone to type, spelt as they must be on this computer."""

import os
import re
import shlex
import sys
from pathlib import Path

import typer

_ONLY_ONCE = {"restored"}
_PASSWORD = re.compile(r"://.*(:.*@|password)", re.IGNORECASE | re.DOTALL)


def options_in_use(context: typer.Context) -> dict[str, object]:
    """The options that were given, by flag. A command without `--data` is for another server."""
    return {
        option.opts[0]: context.params[name]
        for option in context.command.params
        if (name := option.name)
        and name not in _ONLY_ONCE
        and (source := context.get_parameter_source(name))
        and source.name != "DEFAULT"
    }


def command_line(command: str, options: dict[str, object]) -> str:
    """A line to paste into this system's shell."""
    words = [program(), command]
    for flag, value in options.items():
        if value is True:
            words.append(flag)
        elif value is not False:
            words += flag, _quoted("(as before)" if _PASSWORD.search(str(value)) else str(value))
    return " ".join(words)


def program() -> str:
    """What every command starts with. Whoever uses `run.py` has no `rollseal` on their path."""
    if Path(sys.argv[0]).name == "__main__.py" and Path(sys.prefix, "../run.py").exists():
        return "py run.py" if os.name == "nt" else "python3 run.py"
    return "rollseal"


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    # Before a closing quote, Windows takes a backslash for an escape.
    return word if re.fullmatch(r"[\w:./\\-]+", word) else '"' + word.rstrip("\\") + '"'
