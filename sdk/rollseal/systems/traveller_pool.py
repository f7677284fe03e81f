"""traveller-pool: a Classic Traveller house rule in which modifiers add dice and not pips."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Annotated, Literal

from msgspec import Meta

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Band, Die, Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Group, Step
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System, total_or_more
from rollseal.errors import CheckError
from rollseal.probability.chances import Odds
from rollseal.probability.distributions import Budget, Distribution
from rollseal.systems.modifiers import Modifiers, modifiers_in_words, sum_modifiers
from rollseal.values import Integer
from rollseal.wording.text import listing

_MAX_NET = 20
_LOWEST_SUCCESS = 6

Level = Annotated[int, Meta(ge=0, le=33)]
BandName = Literal[
    "catastrophe",
    "costly-failure",
    "costly-success",
    "success",
    "good-success",
    "exceptional-success",
]

_MEANINGS: dict[BandName, str] = {
    "catastrophe": "a catastrophe, bad enough to derail the adventure",
    "costly-failure": "a failure that also costs resources, time or equipment",
    "costly-success": "a success with a downside",
    "success": "a plain success",
    "good-success": "a success with a small benefit",
    "exceptional-success": "a success with a big bonus",
}
_BANDS = tuple(_MEANINGS)


class Trait(Group, frozen=True):
    """A skill or characteristic, measured against what the task asks of it."""

    level: Annotated[Level | None, about("Level", "The character's level.", null="Untrained")]
    required: Annotated[
        Level, about("Required", "The level that the task needs.", belongs_to="task")
    ]
    advantage: Annotated[
        Level | None, about("Advantage", "The level at which a bonus starts.", belongs_to="task")
    ] = None
    penalty: Annotated[
        Literal[1, 2] | None,
        about(
            "Penalty",
            "The GM's call for falling short of required.",
            named={1: "−1", 2: "−2"},
            null="By the rule",
            belongs_to="roll",
            advanced=True,
        ),
    ] = None


class Retry(BaseChoice, frozen=True, tag="retry"):
    """Count a costly success as a plain failure, and roll a new pool."""


class TravellerPoolOutcome(BaseOutcome, frozen=True, kw_only=True, tag="traveller-pool"):
    modifier: Integer
    faces: tuple[Integer, ...]
    kept: tuple[Integer, ...]
    total: Integer
    band: BandName
    success: bool
    attempts: Integer
    choices: tuple[Retry | Accept, ...]


class TravellerPool(
    BaseCheck[TravellerPoolOutcome], frozen=True, kw_only=True, tag="traveller-pool"
):
    """Classic Traveller house rule: roll a pool of d6 and keep two."""

    skill: Annotated[Trait | None, about(initial={"level": 1, "required": 1})] = None
    characteristic: Trait | None = None
    modifiers: Modifiers = ()
    routine: Annotated[
        bool,
        about(
            "Routine task",
            "A costly success is only a slight delay.",
            belongs_to="task",
            advanced=True,
        ),
    ] = False
    catastrophe: Annotated[
        Literal[2, 3],
        about(
            "Catastrophe on",
            "The highest total that is a catastrophe.",
            named={2: "2 only", 3: "2 or 3"},
            advanced=True,
        ),
    ] = 3


def trait_modifier(trait: Trait) -> int:
    level = -1 if trait.level is None else trait.level
    bar = trait.required if trait.advantage is None else trait.advantage
    if level < trait.required:
        far_short = trait.required - level >= 2 and 2 * level <= trait.required
        return -(trait.penalty or (2 if far_short else 1))
    if level < bar:
        return 0
    return 2 if level >= max(1, 2 * bar) else 1


def _traits(check: TravellerPool) -> dict[str, Trait]:
    both = {"skill": check.skill, "characteristic": check.characteristic}
    return {name: trait for name, trait in both.items() if trait}


def _net(check: TravellerPool) -> int:
    return sum(map(trait_modifier, _traits(check).values())) + sum_modifiers(check.modifiers)


def _band(check: TravellerPool, total: int) -> BandName:
    return "catastrophe" if total <= check.catastrophe else _BANDS[max(total // 2 - 1, 1)]


def _attempt(check: TravellerPool, dice: Dice, attempts: int) -> TravellerPoolOutcome:
    net = _net(check)
    return _outcome(check, net, tuple(dice.draw_many(2 + abs(net), 6)), attempts)


def _outcome(
    check: TravellerPool, net: int, faces: tuple[int, ...], attempts: int
) -> TravellerPoolOutcome:
    kept = sorted(faces)[-2:] if net > 0 else sorted(faces)[:2]
    band = _band(check, sum(kept))
    return TravellerPoolOutcome(
        modifier=net,
        faces=faces,
        kept=tuple(kept),
        total=sum(kept),
        band=band,
        success=sum(kept) >= _LOWEST_SUCCESS,
        attempts=attempts,
        choices=(Retry(), Accept()) if band == "costly-success" else (),
    )


@cache
def _totals(net: int) -> Mapping[int, Fraction]:
    """The chance of each total in one attempt."""
    size = 2 + abs(net)
    kept = range(size - 2, size) if net > 0 else range(2)
    return Budget().keep([(Distribution.uniform(range(1, 7)), size)], kept).odds().totals


@register
class TravellerPoolSystem(System[TravellerPool, TravellerPoolOutcome]):
    title = "Traveller"
    bands = (
        Band("catastrophe", "bad"),
        Band("costly-failure", "bad"),
        Band("costly-success", "mixed"),
        Band("success", "good"),
        Band("good-success", "good"),
        Band("exceptional-success", "good"),
    )

    def validate(self, check: TravellerPool) -> None:
        for name, trait in _traits(check).items():
            if trait.advantage is not None and trait.advantage < trait.required:
                raise CheckError(
                    f"check.{name}.advantage is {trait.advantage}, "
                    f"but must be at least required, which is {trait.required}.",
                    plain=f"{name.capitalize()} advantage can't be below the level required.",
                    field=f"check.{name}.advantage",
                )
        if abs(net := _net(check)) > _MAX_NET:
            raise CheckError(
                f"The modifiers and the traits come to {net:+}, "
                f"but the net modifier must be from -{_MAX_NET} to +{_MAX_NET}.",
                field="check.modifiers",
            )

    def start(self, check: TravellerPool, dice: Dice) -> TravellerPoolOutcome:
        return _attempt(check, dice, 1)

    def advance(
        self, check: TravellerPool, outcome: TravellerPoolOutcome, choice: BaseChoice, dice: Dice
    ) -> TravellerPoolOutcome:
        return _attempt(check, dice, outcome.attempts + 1)

    def band(self, check: TravellerPool, outcome: TravellerPoolOutcome) -> str:
        return outcome.band

    def describe(self, check: TravellerPool, outcome: TravellerPoolOutcome) -> str:
        delayed = check.routine and outcome.band == "costly-success"
        meaning = "a success after a slight delay" if delayed else _MEANINGS[outcome.band]
        attempt = f" on attempt {outcome.attempts}" if outcome.attempts > 1 else ""
        return f"Total {outcome.total}{attempt}: {meaning}."

    def caption(self, outcome: TravellerPoolOutcome, choice: BaseChoice) -> str:
        return "Take it as a failure and try again"

    def terms(
        self, check: TravellerPool, outcome: TravellerPoolOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        wanted, dice = list(outcome.kept), []
        for face in outcome.faces:
            if kept := face in wanted:
                wanted.remove(face)
            dice.append(Die("d6", face, face, kept, () if kept else ("dropped",)))
        label = f"net modifier {outcome.modifier:+}, {outcome.band.replace('-', ' ')}"
        return (Term(f"{len(dice)}d6", label, tuple(dice), outcome.total),)

    def explain(
        self, check: TravellerPool, outcome: TravellerPoolOutcome, steps: Sequence[Step]
    ) -> list[str]:
        parts = [
            f"{name} {'untrained' if trait.level is None else trait.level} where "
            f"{trait.required} is required gives {trait_modifier(trait):+}"
            for name, trait in _traits(check).items()
        ] + modifiers_in_words(check.modifiers)
        net, end = outcome.modifier, "highest" if outcome.modifier > 0 else "lowest"
        return [
            f"The net modifier is {net:+} ({'; '.join(parts) or 'nothing applies'}).",
            f"So {len(outcome.faces)} dice are rolled, and {f'the {end} two' if net else 'both'} "
            f"count: {listing(outcome.kept)}.",
        ]

    def shortcut(
        self, check: TravellerPool, outcome: TravellerPoolOutcome | None, choice: BaseChoice | None
    ) -> Iterator[tuple[TravellerPoolOutcome, Fraction]]:
        """An outcome for each total, as if from two dice."""
        net, attempts = _net(check), outcome.attempts + 1 if outcome else 1
        for total, chance in _totals(net).items():
            yield _outcome(check, net, (total // 2, total - total // 2), attempts), chance

    def shortcut_ignores(self, check: TravellerPool) -> tuple[str, ...]:
        return "faces", "kept"

    def likelihood(self, odds: Odds, outcome: TravellerPoolOutcome) -> str:
        return f"{total_or_more(odds, outcome.total)} That is for one attempt."
