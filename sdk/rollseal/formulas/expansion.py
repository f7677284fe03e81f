"""Write out those of Roll20's names that hold more than a number, as its chat does first."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from rollseal.errors import CheckError
from rollseal.formulas.dialects.names import SheetNames
from rollseal.formulas.messages import plain_form, unescaped
from rollseal.inputs.validation import validate
from rollseal.values import Integer
from rollseal.wording.text import printable, sentence_case

_MAX_MESSAGE = 8_000
_MOST_ROUNDS = 10
_Answer = Integer | float | str | None

_ATTRIBUTE = re.compile(r"[@%]\{([^{}]++)\}")
_QUERY = re.compile(r"\?\{([^{}|]++)((?:[^{}]|\{[^{}]*+\})*+)\}")
_INNER_QUERY = re.compile(r"\?\{(?=[^{}|&]{1,100}+&(?:amp;)*+(?:#12[45]|vert|rbrace);)")
"""Finds a query within another. Macros escape all its signs but the opening brace."""
_NUMBER, _INTEGER = re.compile(r"\s*+[-+]?[0-9.]++\s*+"), re.compile(r"0|-?[1-9][0-9]{0,14}")
_FIRST_OF_A_LINE = re.compile(r"^[^\w@\[{\n]*+(@\{([^{}]++)\})(?=.*?(\[\[|[&{]\{))", re.MULTILINE)
_OF_A_CHARACTER = ("character_name", "token_name", "charname")


def expanded(message: str, data: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The message, and `data` with the default of each query that it doesn't answer.

    A name that stands for a number is kept, so that its roll's record shows where that came from.
    """
    answers = dict(data)

    def attribute(found: re.Match[str]) -> str:
        value = answers.get(found[1])
        return value if isinstance(value, str) and not _NUMBER.fullmatch(value) else found[0]

    def query(found: re.Match[str]) -> str:
        validate(answers.get(found[1]), _Answer, "data", CheckError)
        # A "|" in an attribute's name doesn't start an option.
        name = _ATTRIBUTE.sub(lambda inner: inner[0].replace("|", "&#124;"), found[0])
        if (value := SheetNames().text_for(name, answers)) is None:
            return found[0]
        if answers.get(found[1]) is None:
            answers[found[1]] = int(value) if _INTEGER.fullmatch(value) else value
        return found[0] if _NUMBER.fullmatch(value) else unescaped(value)

    for _ in range(_MOST_ROUNDS):
        before = message = _INNER_QUERY.sub("?&#123;", message)
        for pattern, value_of in ((_ATTRIBUTE, attribute), (_QUERY, query)):
            message = _substituted(pattern, value_of, message)
        if message == before:
            _require_values(message, answers)
            return message, answers
    raise CheckError(
        f"Its names lead to other names over {_MOST_ROUNDS} times. Does one name itself?",
        reason="invalid",
        field="data",
    )


def with_numbers(text: str, data: Mapping[str, Any]) -> str:
    """An expanded text with its numbers written out too, for a dialect that has no such names."""

    def number(found: re.Match[str]) -> str:
        value = SheetNames().text_for(found[0], data)
        return value if value and _NUMBER.fullmatch(value) else found[0]

    return _substituted(_QUERY, number, _substituted(_ATTRIBUTE, number, text))


def require_short(length: int) -> None:
    if length > _MAX_MESSAGE:
        raise CheckError(
            f"A message may have at most {_MAX_MESSAGE:,} characters, with its names filled in.",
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


def _require_values(message: str, answers: Mapping[str, Any]) -> None:
    """Refuse a name with no value, if it could hold a roll or say who sees one.

    Sheets start a macro with an attribute that holds "/w gm" or nothing.
    """
    for found in _FIRST_OF_A_LINE.finditer(plain_form(message)):
        is_known = isinstance(answers.get(found[2]), str | int | float)
        if not (is_known or found[2].endswith(_OF_A_CHARACTER)):
            advice = "It may say who sees the roll. Give it one, or delete it."
            raise _missing(found[1], found.start(1), advice)
    for found in (*_QUERY.finditer(message), *_ATTRIBUTE.finditer(message)):
        if found[0][0] != "@" and answers.get(found[1]) is None:
            raise _missing(found[0], found.start(), SheetNames().advice_on_missing(found[0]))


def _missing(name: str, at: int, advice: str) -> CheckError:
    message = printable(f"data has no value for {name[:60]}. {advice}")
    return CheckError(
        message, plain=sentence_case(message), reason="missing", field="data", column=at + 1
    )
