"""Write out those of Roll20's names that hold more than a number, as its chat does first."""

import html
import re
from collections.abc import Callable, Mapping
from typing import Any

from rollseal.errors import CheckError
from rollseal.formulas.dialects.names import SheetNames

MAX_MESSAGE = 8_000
_MOST_ROUNDS = 10

_ATTRIBUTE = re.compile(r"[@%]\{([^{}]++)\}")
_QUERY = re.compile(r"\?\{([^{}|]++)((?:[^{}]|\{[^{}]*+\})*+)\}")
_NUMBER = re.compile(r"\s*[-+]?[0-9.]+\s*")
_FIRST_OF_A_LINE = re.compile(r"^[ \t]*+([@%]\{([^{}]++)\})(?=[^\n]*?(\[\[|&\{))", re.MULTILINE)


def expanded(message: str, data: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The message, and `data` with the default of each query that it doesn't answer.

    A name that stands for a number is kept, so that its roll's record shows where that came from.
    """
    answers = dict(data)

    def attribute(found: re.Match[str]) -> str:
        value = answers.get(found[1])
        return value if isinstance(value, str) and not _NUMBER.fullmatch(value) else found[0]

    def query(found: re.Match[str]) -> str:
        # A "|" in an attribute's name doesn't start an option.
        name = _ATTRIBUTE.sub(lambda inner: inner[0].replace("|", "&#124;"), found[0])
        if (value := SheetNames().text_for(name, answers)) is None:
            return found[0]
        if _NUMBER.fullmatch(value):
            answers.setdefault(found[1], value)
            return found[0]
        answers[found[1]] = value
        return html.unescape(value)

    for _ in range(_MOST_ROUNDS):
        before = message
        for pattern, value_of in ((_ATTRIBUTE, attribute), (_QUERY, query)):
            message = _substituted(pattern, value_of, message)
        if message == before:
            _require_known_openings(message, answers)
            return message, answers
    raise CheckError(
        f"Its names lead to other names over {_MOST_ROUNDS} times. Does one name itself?",
        reason="invalid",
        field="data",
    )


def require_short(length: int) -> None:
    if length > MAX_MESSAGE:
        raise CheckError(
            f"A message may have at most {MAX_MESSAGE:,} characters, with its names filled in.",
            reason="too_long",
            field="text",
        )


def _substituted(
    pattern: re.Pattern[str], value_of: Callable[[re.Match[str]], str], message: str
) -> str:
    """Like `sub`, but it gives up before it has built a text that is far too long."""
    length = len(message)

    def counted(found: re.Match[str]) -> str:
        nonlocal length
        value = value_of(found)
        require_short(length := length + len(value) - len(found[0]))
        return value

    return pattern.sub(counted, message)


def _require_known_openings(message: str, answers: Mapping[str, Any]) -> None:
    """Sheets start a macro with an attribute that holds "/w gm" or nothing, so it is needed."""
    for found in _FIRST_OF_A_LINE.finditer(message):
        if found[2] not in answers and not found[2].endswith("name"):
            raise CheckError(
                f"{found[1][:60]} has no value, and it may say who sees the roll. "
                "Give it one, or delete it.",
                reason="missing",
                field="data",
                column=found.start(1) + 1,
            )
