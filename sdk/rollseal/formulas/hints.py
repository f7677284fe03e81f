"""What to add to a refusal: the near miss, or the dialect in which the text parses, or nothing.

A hint that leads to a wrong roll is worse than none. So each is for one mistake that can mean
only one thing, and is tried before it is offered.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, DIALECTS, FOUNDRY, ROLL20, Dialect
from rollseal.formulas.dialects.grammar import LIKE_A_FORMULA
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.refusals import FormulaFault, UnexpectedText

_LONGEST = 120
"""Trying a hint costs a parse, so a longer text gets none."""


class _NearMiss(NamedTuple):
    """The first match of `pattern` that reaches the fault becomes `mended`."""

    pattern: re.Pattern[str]
    mended: str
    purpose: str


def _near_misses(*rows: tuple[str, str, str]) -> list[_NearMiss]:
    return [_NearMiss(token(pattern), mended, purpose) for pattern, mended, purpose in rows]


_DICE = r"[0-9]*d[0-9]+"
_ALONE = rf"^(\s*(?:/r(?:oll)?\s+)?{_DICE}(?:[x!][0-9]*)?)"
_D20 = r"(?<![\w)])1?d20(\s*[-+]\s*[0-9]+)?\s*"

_TYPING = _near_misses(
    (r"(d[0-9]+)o(?![a-z])", r"\g<1>0", "For a zero"),
    (r"(?<=[0-9])dd(?=[0-9])", "d", "With one d"),
    (r"(?<=[0-9])([hl])k([0-9]*)(?![a-z])", r"k\1\2", "To keep dice"),
    (r"(?<=[0-9])\s+x\s*([0-9]+)", r" * \1", "To multiply"),
)
_SPACED = _near_misses(
    (r"(?<=[0-9])\s+((?:k[hl]?|[dp][hl]|r[ro]?|c[sf]|m[ia])[<>]?[0-9]+)", r"\1", "For a modifier")
)
_ADVANTAGE = _near_misses(
    (rf"{_D20}adv(?:antage)?\b", r"2d20kh1\1", "For advantage"),
    (rf"{_D20}dis(?:adv(?:antage)?)?\b", r"2d20kl1\1", "For disadvantage"),
    (r"\b2d20\s*adv(?:antage)?\b", "2d20kh1", "For advantage"),
    (r"\b2d20\s*dis(?:adv(?:antage)?)?\b", "2d20kl1", "For disadvantage"),
)
_NEAR_MISSES = {
    FOUNDRY.name: _TYPING
    + _ADVANTAGE
    + _near_misses(
        (r"!([<>])([0-9]+)", r"x\1=\2", r"To explode, with the \2 included as in Roll20"),
        (rf"{_ALONE}\s*([<>]=|=)\s*([0-9]+)", r"\1cs\2\3", "To count the dice that match"),
        (rf"{_ALONE}\s*([<>])\s*([0-9]+)", r"\1cs\2=\3", r"To count dice, with the \3 included"),
        (rf"{_ALONE}\s*t([0-9]+)\s*$", r"\1cs>=\2", r"To count the dice that show \2 or more"),
        (r"(?<=[0-9])e([<>]?[0-9]+)", r"x\1", "To explode"),
        (r"(?<=[0-9])ra([0-9]+)", r"x1=\1", r"To add one die on a \1"),
        (r"(?<=[0-9])mi([0-9]+)", r"min\1", "For a lowest value"),
        (r"(?<=[0-9])ma([0-9]+)", r"max\1", "For a highest value"),
        (r"(?<=[0-9])p([hl][0-9]+)", r"d\1", "To drop dice"),
        (r"(cs[<>=]*[0-9]+)f(=?[0-9]+)", r"\1df\2", "To take one off for each failure"),
        (
            r"(\[[^\[\]]*\])((?:[kd][hl]|k|c[sf]|r|x)[<>=0-9]*)(?![a-z])",
            r"\2\1",
            "Modifiers go before the label",
        ),
    ),
    AVRAE.name: _TYPING
    + _near_misses((r"(?<=[0-9])([kp][hl])(?![0-9a-z])", r"\g<1>1", "For one die")),
    ROLL20.name: _TYPING + _SPACED + _ADVANTAGE,
}

_SECOND_DIE = token(r"([0-9]*)d[0-9]+(\s+)d([0-9]+)")
_SHEET_NAME, _REPEATED = token(r"[@?]\{"), token(r"\s*([0-9]+)\s+(?=[0-9]+d[0-9])")
_COMMON_SIDES = (4, 6, 8, 10, 12, 20, 100)
_NAME = token(r"(?<![\w.])[a-z_][\w.]+(?![\w.]|\s*\()")
_AFTER_AN_OPERATOR = token(r"(^|[-+*/%(,{])\s*\Z")
_WORDS = token(r"(?<=\s)[a-z][a-z' ]+[a-z](?=\s*([-+]|\Z))")
_OF_THE_RULES = token(
    r"\b(adv|dis(adv|\b)|keep|kept|drop|high|low|best|worst|explo|re-?roll|twice|doubl|half|halv"
    r"|times|plus|minus|max|min|succe|each|crit|boon|bane|sort)"
)


def hint(text: str, fault: FormulaFault, dialect: Dialect) -> str:
    """Advice on a text that `dialect` refuses."""
    if len(text) > _LONGEST:
        return ""
    at = fault.at
    near_misses = [*_near_miss_advice(text, at, dialect), *_second_die(text, at, dialect)]
    advice = near_misses[:2] or [*_prose(text, at, dialect)][:1]
    # A text that this dialect can read, and objects to, would mean something else in another.
    others = DIALECTS if isinstance(fault, UnexpectedText) else ()
    match [each.title for each in others if _parses_in_other(text, at, each, dialect)]:
        case [other]:
            advice.append(f"As it stands, it can be rolled in the dialect of {other}.")
        case [one, other]:
            advice.append(f"As it stands, {one} and {other} both roll it, perhaps not alike.")
    return " ".join(advice)


def try_parse(text: str, dialect: Dialect) -> tree.Parsed | None:
    try:
        return dialect.parser(text).formula()
    except FormulaFault:
        return None


def _parses_whole(text: str, dialect: Dialect) -> bool:
    """Whether a text parses, with none of the formula taken for a comment."""
    parsed = try_parse(text, dialect)
    if parsed is None or parsed.ignored_word:
        return False
    return text[parsed.comment_at :][:1] in "#\\" or not LIKE_A_FORMULA.search(parsed.comment)


def _parses_in_other(text: str, at: int, other: Dialect, own: Dialect) -> bool:
    """Whether another dialect reads past the fault, without taking it for a comment."""
    if other.name == own.name or not (parsed := try_parse(text, other)):
        return False
    is_apart = not parsed.comment or text[parsed.comment_at - 1].isspace()
    return parsed.comment_at > at and is_apart and _parses_whole(text, other)


def _near_miss_advice(text: str, at: int, dialect: Dialect) -> Iterator[str]:
    for pattern, mended, purpose in _NEAR_MISSES[dialect.name]:
        found = next((each for each in pattern.finditer(text) if each.end() >= at), None)
        if (
            found
            and found.start() <= at
            and _parses_whole(new := pattern.sub(mended, text), dialect)
        ):
            yield f"{found.expand(purpose)}, write {_shown(new)}."
            return


def _second_die(text: str, at: int, dialect: Dialect) -> Iterator[str]:
    """Advice on a die with no sign before it.

    In "4d6 d1" a die is dropped, and in "1d6 d8" one is added. "8d6 d4" could be either.
    """
    for found in _SECOND_DIE.finditer(text):
        if found.end(2) == at:
            before, after, number = text[: found.start(2)], text[at:], int(found[3])
            if number < int(found[1] or 1) and _parses_whole(before + after, dialect):
                yield f"To drop the lowest {number}, write {_shown(before + after)}."
            if number in _COMMON_SIDES and _parses_whole(added := f"{before} + {after}", dialect):
                yield f"To add a d{number}, write {_shown(added)}."


def _prose(text: str, at: int, dialect: Dialect) -> Iterator[str]:
    """Advice on words where they can't stand, or on terms with nothing between them."""
    before = text[:at]
    if _SHEET_NAME.match(text, at) and dialect is not ROLL20:
        yield "Attributes and queries belong to the dialect of Roll20."
    elif not before.strip() and "[[" in text[1:] and dialect is ROLL20:
        yield "Of a message, give only the inline roll, from [[ to ]]."
    elif (times := _REPEATED.match(text)) and times.end() == at:
        yield f"To roll it {times[1]} times, leave out the {times[1]}, and repeat the roll."
    elif _AFTER_AN_OPERATOR.search(before):
        if (name := _NAME.match(text, at)) and try_parse(f"{before}1{text[name.end() :]}", dialect):
            from_data = f" To take it from data, write @{name[0]}."
            is_a_path = "." in name[0] and dialect.name == FOUNDRY.name
            yield f"Write the number that {name[0]} stands for.{from_data if is_a_path else ''}"
    elif words := _WORDS.match(text, at):
        labelled = f"{before}[{words[0]}]{text[words.end() :]}"
        if not _OF_THE_RULES.search(words[0]) and _parses_whole(labelled, dialect):
            yield f"If that is only a label, which adds nothing, write {_shown(labelled)}."
    elif text[at : at + 1] == "?":
        yield "Conditions with ? and : are not part of the language."
    elif re.match(r"[0-9(]", text[at:]) and try_parse(f"{before}+{text[at:]}", dialect):
        yield 'Is a "+" or "*" missing before it?'


def _shown(formula: str) -> str:
    return " ".join(formula.split())
