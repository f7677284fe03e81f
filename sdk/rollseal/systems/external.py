"""external: a signed seed, for a tabletop that evaluates the formula itself."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

from msgspec import Meta

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Step
from rollseal.engine.registry import register
from rollseal.engine.system import System
from rollseal.errors import CheckError, TooComplexError
from rollseal.formulas.limits import MAX_LENGTH
from rollseal.systems.formula import Formula, FoundrySystem
from rollseal.wording.text import quoted


class ExternalOutcome(BaseOutcome, frozen=True, kw_only=True, tag="external"):
    choices: tuple[Accept, ...]


class External(BaseCheck[ExternalOutcome], frozen=True, tag="external"):
    """A formula in a tabletop's own dialect, which is logged and never parsed."""

    formula: Annotated[str, Meta(max_length=MAX_LENGTH)]


@register
class ExternalSystem(System[External, ExternalOutcome]):
    def start(self, check: External, dice: Dice) -> ExternalOutcome:
        return ExternalOutcome(choices=())

    def describe(self, check: External, outcome: ExternalOutcome) -> str:
        return (
            f"A signed seed, with no dice or total, for a tabletop to roll {quoted(check.formula)}."
        )

    def terms(
        self, check: External, outcome: ExternalOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        return ()

    def explain(
        self, check: External, outcome: ExternalOutcome, steps: Sequence[Step]
    ) -> list[str]:
        lines = [
            "The tabletop drew its own dice from this seed. Only the seed and text are signed."
        ]
        rules, formula = FoundrySystem(), Formula(check.formula)
        dice = Dice(bytes.fromhex(steps[0].seed))
        try:
            ours = rules.start(formula, dice)
        except CheckError:
            return [
                *lines,
                "The formula is in the tabletop's own dialect, which Rollseal can't read.",
            ]
        step = Step(None, steps[0].seed, tuple(dice.drawn))
        reading = [*rules.explain(formula, ours, [step]), rules.describe(formula, ours)]
        with suppress(TooComplexError):
            reading.append(rules.likelihood(rules.odds(formula), ours))
        return [*lines, "Rollseal's own reading of the formula (not signed):", *reading]

    def shortcut(
        self, check: External, outcome: ExternalOutcome | None, choice: BaseChoice | None
    ) -> NoReturn:
        raise CheckError(
            'check.kind is "external", which has no odds. Ask with the kind "formula".',
            plain="A roll that another program worked out has no odds.",
            reason="invalid",
            field="check.kind",
        )
