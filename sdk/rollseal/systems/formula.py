"""formula: any roll that Foundry VTT's dice notation can write."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Step
from rollseal.engine.limits import MAX_CHECK_BYTES
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System, total_or_more
from rollseal.errors import CheckError
from rollseal.formulas.arithmetic import Void, VoidCode
from rollseal.formulas.dialects import FOUNDRY, FOUNDRY_1, FOUNDRY_2, Dialect
from rollseal.formulas.limits import MAX_COUNT, MAX_DICE, MAX_SIDES
from rollseal.formulas.secrecy import asks_for_secrecy
from rollseal.formulas.source import names, parse, require_one_meaning, template_of
from rollseal.formulas.stand_ins import with_stand_ins
from rollseal.formulas.totals import against, terms_of, total_of
from rollseal.formulas.tree import Parsed, Target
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


class FormulaOutcome(BaseOutcome, frozen=True, kw_only=True, omit_defaults=True, tag="formula"):
    total: Integer | float | None
    """None if the roll is void."""
    void: VoidCode | None
    choices: tuple[Accept, ...]
    success: bool | None = None
    """Whether the total meets the formula's target, if it has one."""
    margin: Integer | float | None = None
    """How far the total is past the target's number. It is negative if it falls short."""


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


def _verdict(target: Target, outcome: FormulaOutcome) -> str:
    from rollseal.formulas.meaning import target_in_words

    by = f" by {decimal(abs(outcome.margin))}" if outcome.margin else ""
    result = "success" if outcome.success else "failure"
    return f", needing {target_in_words(target)}: a {result}{by}"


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

    def _require_one_meaning(self, check: Formula) -> None:
        require_one_meaning(check.formula, check.data, self._dialect)

    def _with_stand_ins(self, check: Formula) -> Formula:
        return replace(check, data=with_stand_ins(check.formula, check.data, self._dialect))

    def _asks_for_secrecy(self, check: Formula) -> bool:
        return asks_for_secrecy(self._parsed(check).plain)

    def start(self, check: Formula, dice: Dice) -> FormulaOutcome:
        parsed = parse(check.formula, check.data, self._dialect)
        try:
            return self._outcome(parsed, total_of(parsed, dice))
        except Void as void:
            return self._outcome_type(total=None, void=void.code, choices=())

    def _outcome(self, parsed: Parsed, total: int | float) -> FormulaOutcome:
        outcome = self._outcome_type
        if not parsed.target:
            return outcome(total=total, void=None, choices=())
        success, margin = against(parsed.target, total)
        return outcome(total=total, void=None, choices=(), success=success, margin=margin)

    def describe(self, check: Formula, outcome: FormulaOutcome) -> str:
        parsed = self._parsed(check)
        formula = compact(parsed.text)
        notes = "" if check.kind == "formula" else f", in {self._dialect.title}'s dialect"
        if parsed.comment:
            notes += f", with the comment {quoted(parsed.comment)}"
        if outcome.void:
            return f"{formula} is void: {_VOIDS[outcome.void]}{notes}."
        no_dice = "" if parsed.root.value is None else "No dice: "
        verdict = _verdict(parsed.target, outcome) if parsed.target else ""
        return f"{no_dice}{formula} = {decimal(outcome.total or 0)}{verdict}{notes}"

    def terms(
        self, check: Formula, outcome: FormulaOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        return terms_of(self._parsed(check), steps[0].seed, steps[0].dice)

    def explain(self, check: Formula, outcome: FormulaOutcome, steps: Sequence[Step]) -> list[str]:
        template = template_of(check.formula, check.data, self._dialect)
        values = template.values.items() if template else ()
        data = [f"{printable(name)} is {set_apart(value)}." for name, value in values]
        return [*data, *map(str, self.terms(check, outcome, steps))]

    def shortcut(
        self, check: Formula, outcome: FormulaOutcome | None, choice: BaseChoice | None
    ) -> Iterator[tuple[FormulaOutcome | None, Fraction]]:
        from rollseal.formulas.odds import formula_odds  # Rolling never needs it.

        parsed = self._parsed(check)
        odds = formula_odds(parsed.root)
        yield None, odds.void
        for total, chance in odds.totals.items():
            try:
                yield self._outcome(parsed, total), chance
            except Void:  # Its margin overflows.
                yield None, chance

    def likelihood(self, odds: Odds, outcome: FormulaOutcome) -> str:
        if outcome.total is None:
            return f"A void roll has a chance of {percent(odds.void)}."
        if odds.success is not None:
            return f"A success has a chance of {percent(odds.success)}."
        return total_or_more(odds, outcome.total)

    def _parsed(self, check: Formula) -> Parsed:
        return parse(check.formula, check.data, self._dialect)


@register
class FoundrySystem(FormulaSystem):
    rev = 3
    _dialect = FOUNDRY
    _dialect_name = _dialect.name


# Earlier revisions, which replay the rolls that were signed under them.


@register
class FoundrySystem2(FoundrySystem):
    rev, _dialect = 2, FOUNDRY_2


@register
class FoundrySystem1(FoundrySystem):
    rev, _dialect = 1, FOUNDRY_1
