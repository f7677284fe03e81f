"""Read a whole chat message or macro into the rolls that it asks for."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from rollseal.engine.checks import require_not_secret
from rollseal.engine.registry import revisions
from rollseal.errors import CheckError, InputError, Reading
from rollseal.formulas.expansion import expanded, require_short, with_numbers
from rollseal.formulas.limits import MAX_LENGTH
from rollseal.formulas.meaning import meaning
from rollseal.formulas.messages import Audience, Piece, pieces_of
from rollseal.formulas.refusals import refusal
from rollseal.formulas.tree import Parsed
from rollseal.inputs.validation import show
from rollseal.local import admitted
from rollseal.systems.formula import Formula, FormulaSystem
from rollseal.values import DialectName

MAX_ROLLS = 20

_PARSES_OF_A_MESSAGE = 4
"""How many times over the longest message may be parsed, in one dialect after another."""

_OF_ROLL20 = re.compile(r"[@%?&]\{")
_ROLL20_COMMAND = re.compile(r"^ *+/(gr|desc|emas|as|direct)\b", re.IGNORECASE | re.MULTILINE)


class MacroRoll(Struct, frozen=True):
    """One roll that a message asks for."""

    check: Formula
    label: str
    """The words around it, or the name of its field in a template. It may be empty."""
    visibility: Audience | None
    """None unless the message says who is to see it."""


def read_macro(
    text: str, *, data: Mapping[str, Any] | None = None, dialect: DialectName | None = None
) -> list[MacroRoll]:
    """Every roll in a message, in order. If one is refused they all are, so nothing is half made.

    The `readings` of a `CheckError` are then whole messages, to be read again in their dialect.
    """
    if not isinstance(text, str):
        raise InputError(f"text is {show(text)}, but must be a string.", field="text")
    if not isinstance(data := {} if data is None else data, Mapping):
        raise InputError(f"data is {show(data)}, but must be a mapping.", field="data")
    require_short(len(text))
    if _OF_ROLL20.search(text):
        (text, data), dialect = expanded(text, data), "roll20"
    return _Message(text, data).rolls(dialect)


class _Message:
    """Each formula is read in the dialect that was asked for, or else in the one that shows."""

    def __init__(self, text: str, data: Mapping[str, Any]) -> None:
        self._text, self._data, self._pieces = text, data, list[Piece]()
        self._attempts: dict[tuple[str, str], Formula | CheckError] = {}
        self._parsed_so_far = 0
        for piece in pieces_of(text):
            self._pieces.append(piece)
            _require_few(len(self._pieces) // 3)  # Templates hold many sums that have no dice.
        if not self._pieces:  # Let the formula's own refusal say what is missing.
            self._pieces = [Piece(0, len(text), None)]

    def rolls(self, asked: str | None) -> list[MacroRoll]:
        found = [(piece, self._check(piece, asked)) for piece in self._pieces]
        wanted = [each for each in found if not each[0].is_inline or _has_dice(each[1])] or found
        if not all(piece.times for piece, _ in wanted):
            raise CheckError("A roll can't be repeated 0 times.", reason="invalid", field="text")
        _require_few(sum(piece.times for piece, _ in wanted))
        return [
            MacroRoll(check, piece.label[:200], piece.audience)
            for piece, check in wanted
            for _ in range(piece.times)
        ]

    def _check(self, piece: Piece, asked: str | None) -> Formula:
        check = self._read(piece, asked)
        if isinstance(check, CheckError):
            raise self._placed(check, piece, asked)
        if piece.audience in (None, "public"):  # Its data may have brought a command in.
            require_not_secret(revisions(check.kind)[0], check)
        return check

    def _read(self, piece: Piece, asked: str | None) -> Formula | CheckError:
        if asked:
            check = self._attempt(piece, asked)
            if isinstance(check, CheckError) and (piece.shows or piece.is_inline):
                return self._attempt(piece, piece.shows or "roll20")
            return check
        if other := self._only_dialect(piece, own := self._shown_by(piece)):
            return self._attempt(piece, other)
        is_of_either = piece.is_inline and not (piece.shows or self._is_of_roll20)
        return (is_of_either and self._doubt_about_inline(piece)) or self._attempt(piece, own)

    def _shown_by(self, piece: Piece) -> str:
        return piece.shows or ("roll20" if piece.is_inline or self._is_of_roll20 else "foundry")

    @cached_property
    def _is_of_roll20(self) -> bool:
        """Whether the message has a command or a formula that only Roll20 has."""
        return bool(_ROLL20_COMMAND.search(self._text)) or any(
            self._only_dialect(piece, "foundry") == "roll20"
            or (piece.is_inline and not self._meaning(piece, "foundry"))
            for piece in self._pieces
            if not piece.shows
        )

    def _only_dialect(self, piece: Piece, tried: str) -> str | None:
        """The one dialect that reads a formula, if the one that is `tried` doesn't."""
        match self._attempt(piece, tried):
            case CheckError(readings=[only]) if only.formula == self._formula(piece):
                return only.dialect
        return None

    def _doubt_about_inline(self, piece: Piece) -> CheckError | None:
        """Roll20 and Foundry both have inline rolls, and [[2d6r1]] is not the same in each."""
        meanings = {each: self._meaning(piece, each) for each in ("roll20", "foundry")}
        if not all(meanings.values()) or meanings["roll20"] == meanings["foundry"]:
            return None
        formula = self._formula(piece)
        readings = tuple(Reading(formula, *each) for each in meanings.items())
        words = "this means one thing in Roll20, and another in Foundry."
        return refusal(formula, 0, words, reason="ambiguous", readings=readings)

    def _attempt(self, piece: Piece, dialect: str) -> Formula | CheckError:
        return self._admit(self._formula(piece), dialect)

    def _admit(self, formula: str, dialect: str) -> Formula | CheckError:
        key = formula, dialect
        if key not in self._attempts:
            try:
                check = cast("Formula", admitted(formula, self._data, dialect)[1])
                self._attempts[key], length = check, len(_parsed(check).plain)
            except CheckError as refused:
                self._attempts[key], length = refused, MAX_LENGTH
            self._parsed_so_far += length
            require_short(self._parsed_so_far // _PARSES_OF_A_MESSAGE)
        return self._attempts[key]

    def _formula(self, piece: Piece) -> str:
        return self._text[piece.start : piece.end].strip()

    def _meaning(self, piece: Piece, dialect: str) -> str:
        return _meaning_of(self._attempt(piece, dialect))

    def _placed(self, refused: CheckError, piece: Piece, asked: str | None) -> CheckError:
        """A refusal of one formula, as a refusal of the message."""
        if not refused.column:
            return refused
        formula = self._formula(piece)
        start = self._text.index(formula, piece.start)
        before, after = self._text[:start], self._text[start + len(formula) :]
        wholes = (replace(each, formula=before + each.formula + after) for each in refused.readings)
        readings = tuple(filter(None, (self._offered(each, piece, asked) for each in wholes)))
        words = refused.plain[:1].lower() + refused.plain[1:]
        at, reason = start + refused.column - 1, refused.reason or "invalid"
        own = asked or self._shown_by(piece)
        placed = refusal(self._text, at, words, reason=reason, readings=readings, dialect=own)
        placed.plain = refused.plain
        return placed

    def _offered(self, whole: Reading, piece: Piece, asked: str | None) -> Reading | None:
        """A reading of the whole message, unless its dialect would change the other rolls."""
        if whole.dialect == asked:
            return whole
        text = with_numbers(whole.formula, self._data)
        leaves_the_rest = not _OF_ROLL20.search(text) and all(
            meant == self._meaning_if_asked(other, whole.dialect)
            for other in self._pieces
            if other is not piece and (meant := _meaning_of(self._read(other, asked)))
        )
        return replace(whole, formula=text) if leaves_the_rest else None

    def _meaning_if_asked(self, piece: Piece, dialect: str) -> str:
        if _OF_ROLL20.search(formula := self._formula(piece)):
            return _meaning_of(self._admit(with_numbers(formula, self._data), dialect))
        return _meaning_of(self._read(piece, dialect))


def _meaning_of(check: Formula | CheckError) -> str:
    """A formula in words, or "" for one that was refused."""
    return "" if isinstance(check, CheckError) else meaning(_parsed(check))


def _parsed(check: Formula) -> Parsed:
    return cast("FormulaSystem", revisions(check.kind)[0])._parsed(check)


def _has_dice(check: Formula) -> bool:
    return _parsed(check).root.value is None


def _require_few(rolls: int) -> None:
    if rolls > MAX_ROLLS:
        message = f"A message may make at most {MAX_ROLLS} rolls."
        raise CheckError(message, reason="too_long", field="text")
