"""Read a whole chat message or macro into the rolls that it asks for."""

import re
from collections.abc import Mapping
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from rollseal.engine.registry import revisions
from rollseal.errors import CheckError, InputError
from rollseal.formulas.expansion import expanded, require_short
from rollseal.formulas.meaning import meaning
from rollseal.formulas.messages import Audience, Piece, pieces_of
from rollseal.formulas.refusals import refusal
from rollseal.formulas.tree import Parsed
from rollseal.inputs.validation import show
from rollseal.local import DialectName, admitted
from rollseal.systems.formula import Formula, FormulaSystem

MAX_ROLLS = 20

_OF_ROLL20 = re.compile(r"[@%?&]\{")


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
    def __init__(self, text: str, data: Mapping[str, Any]) -> None:
        self._text, self._data, self._pieces = text, data, list[Piece]()
        for piece in pieces_of(text):
            self._pieces.append(piece)
            _require_few(len(self._pieces) // 3)  # Templates hold many sums that have no dice.
        if not self._pieces:  # Let the formula's own refusal say what is missing.
            self._pieces = [Piece(0, len(text), None)]

    def rolls(self, dialect: str | None) -> list[MacroRoll]:
        found = [(piece, self._check(piece, dialect)) for piece in self._pieces]
        wanted = [each for each in found if not each[0].is_inline or _has_dice(each[1])] or found
        if not all(piece.times for piece, _ in wanted):
            raise CheckError("A roll can't be repeated 0 times.", reason="invalid", field="text")
        _require_few(sum(piece.times for piece, _ in wanted))
        return [
            MacroRoll(check, piece.label[:200], piece.audience)
            for piece, check in wanted
            for _ in range(piece.times)
        ]

    def _check(self, piece: Piece, dialect: str | None) -> Formula:
        """In the dialect that was asked for or, failing that, in the one that the text shows."""
        formula = self._text[piece.start : piece.end].strip()
        for each in dict.fromkeys([dialect or piece.shows, piece.shows or dialect]):
            try:
                return self._admitted(formula, each)
            except CheckError as error:
                refused = error
        match refused.readings:
            case [only] if only.formula == formula and not (dialect or piece.shows):
                return self._admitted(formula, only.dialect)
        raise self._placed(refused, piece, formula, dialect)

    def _admitted(self, formula: str, dialect: str | None) -> Formula:
        return cast("Formula", admitted(formula, self._data, dialect)[1])

    def _placed(
        self, refused: CheckError, piece: Piece, formula: str, dialect: str | None
    ) -> CheckError:
        """A refusal of one formula, as a refusal of the message."""
        if not refused.column:
            return refused
        start = self._text.index(formula, piece.start)
        before, after = self._text[:start], self._text[start + len(formula) :]
        dialects = {each.dialect for each in refused.readings}
        fit = {each for each in dialects if self._leaves_the_rest(each, piece, dialect)}
        readings = tuple(
            replace(each, formula=before + each.formula + after)
            for each in refused.readings
            if each.dialect in fit
        )
        words = refused.plain[:1].lower() + refused.plain[1:]
        at, reason = start + refused.column - 1, refused.reason or "invalid"
        own = piece.shows or dialect or "foundry"
        placed = refusal(self._text, at, words, reason=reason, readings=readings, dialect=own)
        placed.plain = refused.plain
        return placed

    def _leaves_the_rest(self, new: str, piece: Piece, dialect: str | None) -> bool:
        """Whether the message's other rolls mean the same in a `new` dialect."""
        if _OF_ROLL20.search(self._text) and new != "roll20":
            return False
        for other in self._pieces:
            own = dialect or other.shows or "foundry"
            if other is piece or own == new:
                continue
            formula = self._text[other.start : other.end]
            meant = self._meaning(formula, own)
            if meant and meant != self._meaning(formula, new):
                return False
        return True

    def _meaning(self, formula: str, dialect: str) -> str | None:
        try:
            return meaning(_parsed(self._admitted(formula, dialect)))
        except CheckError:
            return None


def _parsed(check: Formula) -> Parsed:
    return cast("FormulaSystem", revisions(check.kind)[0])._parsed(check)


def _has_dice(check: Formula) -> bool:
    return _parsed(check).root.value is None


def _require_few(rolls: int) -> None:
    if rolls > MAX_ROLLS:
        message = f"A message may make at most {MAX_ROLLS} rolls."
        raise CheckError(message, reason="too_long", field="text")
