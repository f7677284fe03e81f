"""formula: any roll that Foundry VTT's dice notation can write."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseOutcome, Step
from rollseal.engine.limits import MAX_CHECK_BYTES
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System, total_or_more
from rollseal.errors import CheckError
from rollseal.formulas.arithmetic import Void, VoidCode
from rollseal.formulas.dialects import FOUNDRY, FOUNDRY_1, Dialect
from rollseal.formulas.limits import MAX_COUNT, MAX_DICE, MAX_SIDES
from rollseal.formulas.source import names, parse, template_of
from rollseal.formulas.totals import terms_of, total_of
from rollseal.formulas.tree import Parsed
from rollseal.probability.chances import Odds
from rollseal.values import MAX_INTEGER, Integer
from rollseal.wording.text import compact, decimal, percent, printable, quoted, set_apart

if TYPE_CHECKING:
    Datum = Any  # Python callers may nest mappings, and keep anything under names left unused.
else:
    Datum = Integer | Annotated[float, Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)] | str

_VOIDS: dict[VoidCode, str] = {
    "division_by_zero": "it divided by zero",
    "too_many_dice": f"it needed over {MAX_COUNT} dice in a term or {MAX_DICE:,} in all",
    "bad_dice": f"it needed a die with under 1 or over {MAX_SIDES:,} sides, or under 0 dice",
    "overflow": "a value grew beyond ±2^53",
    "bad_power": "it took a fractional power of a negative number",
}


class FormulaOutcome(BaseOutcome, frozen=True, kw_only=True, tag="formula"):
    total: Integer | float | None
    """None if the roll is void."""
    void: VoidCode | None
    choices: tuple[Accept, ...]


class Formula(BaseCheck[FormulaOutcome], frozen=True, tag="formula"):
    """A dice formula, such as 2d20kh + @str.mod."""

    formula: Annotated[str, about("Dice formula")]
    data: Mapping[str, Datum] = {}

    def __hash__(self) -> int:
        return hash(self.formula)


def _look_up(data: object, name: str) -> object:
    """Find `a.b.c` in flat or nested mappings, or a mixture. None if it is not there."""
    places = [(data, name)]
    while places:
        inner, rest = places.pop()
        if not isinstance(inner, Mapping):
            continue
        if rest not in inner:
            places += [
                (inner[head], rest[len(head) + 1 :]) for head in _prefix_keys(inner, rest)[::-1]
            ]
        elif (found := inner[rest]) is not None:
            return found
    return None


def _prefix_keys(data: Mapping[object, object], name: str) -> list[str]:
    """The keys that `name` starts with, up to a dot, shortest first."""
    # Whichever there are fewer of is walked, since a name may have thousands of dots.
    if len(data) < name.count("."):
        keys = (key for key in data if isinstance(key, str) and name.startswith(f"{key}."))
        return sorted(keys, key=len)
    return [head for dot in re.finditer(r"\.", name) if (head := name[: dot.start()]) in data]


class FormulaSystem(System[Formula, FormulaOutcome]):
    """The rules of a formula in any dialect. Each subclass gives the parser."""

    _outcome_type: type[FormulaOutcome] = FormulaOutcome
    _dialect: Dialect

    def _normalise(self, check: Formula) -> Formula:
        if not isinstance(check.formula, str) or not isinstance(check.data, Mapping):
            return check  # Validation will name the fault.
        if len(check.formula) > MAX_CHECK_BYTES:
            return type(check)(check.formula)  # It is refused for its length, with no search.
        keys = (found[1] for found in names(check.formula, self._dialect))
        used = {key: _look_up(check.data, key) for key in keys}
        for name, value in used.items():
            if isinstance(value, Mapping) and value:
                inner = printable(f"@{name}.{next(iter(value))}"[:80])
                message = f"@{name[:60]} holds several values. Pick one, such as {inner}."
                raise CheckError(message, reason="invalid", field="check.data")
        return type(check)(check.formula, {name: v for name, v in used.items() if v is not None})

    def validate(self, check: Formula) -> None:
        self._parsed(check)

    def start(self, check: Formula, dice: Dice) -> FormulaOutcome:
        parsed, outcome = parse(check.formula, check.data, self._dialect), self._outcome_type
        try:
            return outcome(total=total_of(parsed, dice), void=None, choices=())
        except Void as void:
            return outcome(total=None, void=void.code, choices=())

    def describe(self, check: Formula, outcome: FormulaOutcome) -> str:
        parsed = self._parsed(check)
        formula = compact(parsed.text)
        notes = "" if check.kind == "formula" else f", in {self._dialect.title}'s dialect"
        if parsed.comment:
            notes += f", with the comment {quoted(parsed.comment)}"
        if outcome.void:
            return f"{formula} is void: {_VOIDS[outcome.void]}{notes}."
        no_dice = "" if parsed.root.value is None else "No dice: "
        return f"{no_dice}{formula} = {decimal(outcome.total or 0)}{notes}"

    def terms(
        self, check: Formula, outcome: FormulaOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        return terms_of(self._parsed(check), steps[0].seed, steps[0].dice)

    def explain(self, check: Formula, outcome: FormulaOutcome, steps: Sequence[Step]) -> list[str]:
        template = template_of(check.formula, check.data, self._dialect)
        values = template.values.items() if template else ()
        data = [f"{printable(name)} is {set_apart(value)}." for name, value in values]
        return [*data, *map(str, self.terms(check, outcome, steps))]

    def odds(self, check: Formula) -> Odds:
        from rollseal.formulas.odds import formula_odds  # Rolling never needs it.

        return formula_odds(self._parsed(check).root)

    def likelihood(self, odds: Odds, outcome: FormulaOutcome) -> str:
        if outcome.total is None:
            return f"A void roll has a chance of {percent(odds.void)}."
        return total_or_more(odds, outcome.total)

    def _parsed(self, check: Formula) -> Parsed:
        return parse(check.formula, check.data, self._dialect)


@register
class FoundrySystem(FormulaSystem):
    rev = 2
    _dialect = FOUNDRY
    _dialect_name = _dialect.name


@register
class FoundrySystem1(FoundrySystem):
    """Revision 1, which replays the rolls that were signed under it."""

    rev = 1
    _dialect = FOUNDRY_1
