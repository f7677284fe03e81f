"""What a text that doesn't parse may have been meant as: a near miss, or another dialect's formula.

A hint that leads to a wrong roll is worse than none, so each is for one mistake that is well known.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, DIALECTS, FOUNDRY, ROLL20, Dialect
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.doubts.parts import Edit
from rollseal.formulas.refusals import FormulaFault

_LONGEST = 200
"""The longest text that gets hints, since trying each costs a parse."""

OF_THE_RULES = token(
    r"\b(adv(antage)?|dis(adv(antage)?)?|keep|kept|drop(ping)?|highest|lowest|best|worst|explod\w*"
    r"|re-?roll\w*|twice|doubled?|halved?|times|plus|minus|successes|boons?|banes?)\b"
)
"""Finds a word that asks for something to be done to the dice."""


class _NearMiss(NamedTuple):
    """A match of `pattern` at the fault becomes `mended`, perhaps in another `dialect`."""

    pattern: re.Pattern[str]
    mended: str
    dialect: Dialect | None


def _near_misses(*rows: tuple[str, str], dialect: Dialect | None = None) -> list[_NearMiss]:
    return [_NearMiss(token(pattern), mended, dialect) for pattern, mended in rows]


_DICE = r"[0-9]*d[0-9]+"
_D20 = r"(?<![\w)])1?d20((?:\s*[-+]\s*[0-9d]+)*)\s*(?:with\s+)?"
_AFTER_DICE = r"(?<=[0-9])\s*"
_TIMES = r"\s*(?:x|times)\s*([0-9]+)(?![0-9<>=a-z])"

_IN_ANY_DIALECT = _near_misses(
    (r"(d[0-9]+)o(?![a-z])", r"\g<1>0"),
    (r"(?<=[0-9])dd(?=[0-9])", "d"),
    (r"(?<=[0-9])([hl])k([0-9]+)", r"k\1\2"),
    (r"(?<=[0-9])([hl])k(?![0-9a-z])", r"k\g<1>1"),
    (rf"(?<![\w)])({_DICE}\s*[-+]\s*[0-9]+){_TIMES}", r"(\1) * \2"),
    (rf"(?<=[0-9)]){_TIMES}", r" * \1"),
    (r"\A\s*(`+|\*\*)([^`]+)\1\s*\Z", r"\2"),
    (r"(?<=[0-9])\s+((?:k[hl]?|[dp][hl]|r[ro]|c[sf]|m[ia])[<>]?[0-9]+)", r"\1"),
    (r"(?<![\w)])([0-9]+)\s+(d[0-9]+)", r"\1\2"),
    (rf"{_D20}adv(?:antage)?\b", r"2d20kh1\1"),
    (rf"{_D20}dis(?:adv(?:antage)?)?\b", r"2d20kl1\1"),
    (r"\b2d20\s*adv(?:antage)?\b", "2d20kh1"),
    (r"\b2d20\s*dis(?:adv(?:antage)?)?\b", "2d20kl1"),
    (rf"({_DICE})\s+keep (?:the )?([hl])(?:ighest|owest) ([0-9]+)", r"\1k\2\3"),
    (rf"({_DICE})\s+keep (?:the )?([hl])(?:ighest|owest)\b(?! [0-9])", r"\1k\g<2>1"),
) + _near_misses(
    (rf"({_DICE})\s+drop (?:the )?([hl])(?:ighest|owest)\b(?! [0-9])", r"\1d\2"),
    (rf"({_DICE})\s+explod(?:e|ing)\s*\Z", r"\1x"),
    (rf"({_DICE})\s*t([0-9]+)\s*\Z", r"\1cs>=\2"),
    (rf"({_DICE})\s*t([0-9]+)\s*f([0-9]+)\s*\Z", r"\1cs>=\2df<=\3"),
    (rf"({_DICE})\s*ie([0-9]+)\s*\Z", r"\1x>=\2"),
    (rf"({_DICE})\s+e([0-9]+)\s*\Z", r"\1xo>=\2"),
    dialect=FOUNDRY,
)
_NEAR_MISSES = {
    FOUNDRY.name: _near_misses(
        (r"!([<>])([0-9]+)", r"x\1=\2"),
        (r"(?<=[0-9])e([<>])([0-9]+)", r"x\1\2"),
        (r"(?<=[0-9])e([0-9]+)", r"x=\1"),
        (r"(?<=[0-9])ra([0-9]+)", r"x1=\1"),
        (rf"{_AFTER_DICE}mi([0-9]+)", r"min\1"),
        (rf"{_AFTER_DICE}ma([0-9]+)", r"max\1"),
        (rf"{_AFTER_DICE}p([hl][0-9]+)", r"d\1"),
        (r"(cs[<>=]*[0-9]+)f(=?[0-9]+)", r"\1df\2"),
        (r"(\[[^\[\]]*\])((?:[kd][hl]|k|c[sf]|r|x)[<>=0-9]*)(?![a-z])", r"\2\1"),
        (rf"({_DICE}(?:x|k[hl]))\s*([<>]=?\s*[0-9]+\s*)\Z", r"(\1) \2"),
        (rf"(?<![0-9])(?!1?d)({_DICE})\s*=\s*([0-9]+)", r"\1cs=\2"),
        (r"(?<=[0-9)\]])(?::|\s+!)\s+(?=[a-z]{3})", " # "),
    ),
    AVRAE.name: _near_misses((r"(?<=[0-9])([kp][hl])(?![0-9a-z])", r"\g<1>1")),
    ROLL20.name: _near_misses((r"\s*([<>])=?\s*(?=[0-9])", r" \1= "), dialect=FOUNDRY),
}

_SECOND_DIE = token(r"([0-9]*)d[0-9]+(\s+)d([0-9]+)")
_COMMON_SIDES = (4, 6, 8, 10, 12, 20, 100)
_WORDS = token(r"(?<=\s)[a-z][a-z' ]+[a-z](?=\s*[-+])")
_NAME = token(r"(?<![\w.])[a-z_][\w.]+(?![\w.]|\s*\()")
_AFTER_AN_OPERATOR = token(r"(^|[-+*/%(,{])\s*\Z")
_REPEATED = token(r"\s*([0-9]+)(?:\s+|\s*x\s*)([0-9]*d[0-9].*)")
_WORDS_FIRST = token(r"\s*(?:roll\s+)?((?:[a-z']{3,}(?<!roll)\s+)*)([0-9]*d[0-9][^#]*)")
_ONE_MORE_ROLL = token(r",\s+[0-9]*d[0-9]")
_OF_A_MESSAGE = token(r"\A\s*/(?!r(oll)?\b)[a-z]|;|[a-z\]].*\[\[|&\{template")


def mendings(text: str, at: int, dialect: Dialect, *, is_unknown: bool) -> Iterator[Edit]:
    """Edits for a text that can't be read from `at` on.

    Unless what is there `is_unknown` to this dialect, it would mean something else in another.
    """
    if len(text) > _LONGEST:
        return
    for pattern, mended, other in _IN_ANY_DIALECT + _NEAR_MISSES[dialect.name]:
        found = next((each for each in pattern.finditer(text) if each.end() > at), None)
        if found and found.start() <= at:
            yield Edit(*found.span(), found.expand(mended), other)
    yield from _second_die(text, at)
    if (words := _WORDS.match(text, at)) and not OF_THE_RULES.search(words[0]):
        yield Edit(*words.span(), f"[{words[0]}]")
    yield from _words_first(text, at)
    for other in DIALECTS if is_unknown else ():
        if other is not dialect and (parsed := _try_parse(text, other)) and parsed.comment_at > at:
            yield Edit(0, 0, "", other)


def _second_die(text: str, at: int) -> Iterator[Edit]:
    """Edits for a stray d: "4d6 d1" drops a die, "1d6 d8" adds one, and "8d6 d4" may do either."""
    for found in _SECOND_DIE.finditer(text):
        if found.end(2) == at:
            if int(found[3]) < int(found[1] or 1):
                yield Edit(*found.span(2), "", FOUNDRY)
            if int(found[3]) in _COMMON_SIDES:
                yield Edit(*found.span(2), " + ")


def _words_first(text: str, at: int) -> Iterator[Edit]:
    """The edit that makes a comment of leading words, as in "attack 1d20+7"."""
    found = _WORDS_FIRST.fullmatch(text)
    if found and at < found.start(2) and not OF_THE_RULES.search(text):
        yield Edit(0, len(text), f"{found[2].rstrip()} # {found[1]}".rstrip("# "))


def advice(text: str, at: int, dialect: Dialect) -> str:
    """What to say of a fault for which there is no formula to offer."""
    before = text[:at]
    if len(text) > _LONGEST:
        return ""
    if text.startswith(("@{", "?{"), at) and dialect is not ROLL20:
        return "Attributes and queries belong to the dialect of Roll20."
    if (times := _REPEATED.match(text)) and at <= times.start(2):
        return f"To roll it {times[1]} times, give {times[1]}#{times[2].strip()} as a message."
    if _ONE_MORE_ROLL.match(text, at):
        return 'To make several rolls, put ";" between them in a message.'
    if _OF_A_MESSAGE.search(text):
        return "This looks like a whole message, where only one formula can go."
    if _AFTER_AN_OPERATOR.search(before):
        name = _NAME.match(text, at)
        if not (name and _try_parse(f"{before}1{text[name.end() :]}", dialect)):
            return ""
        is_a_path = "." in name[0] and dialect is FOUNDRY
        from_data = f" To take it from data, write @{name[0]}." if is_a_path else ""
        return f"Write the number that {name[0]} stands for.{from_data}"
    if text.startswith("?", at):
        return "Conditions with ? and : are not part of the language."
    if re.match(r"[0-9(]", text[at:]) and _try_parse(f"{before}+{text[at:]}", dialect):
        return 'Is a "+" or "*" missing before it?'
    return ""


def _try_parse(text: str, dialect: Dialect) -> tree.Parsed | None:
    try:
        return dialect.parser(text).formula()
    except FormulaFault:
        return None
