"""victory-pool: a Fading Suns house rule with a pool of d20, rerolls and paid explosions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal

from msgspec.structs import replace

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Die, FollowUp, Mark, Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Step
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System, total_or_more
from rollseal.errors import CheckError
from rollseal.probability.chances import Odds
from rollseal.systems import victory_pool_odds
from rollseal.systems.modifiers import modifiers_in_words, sum_modifiers
from rollseal.systems.victory import VictoryModifiers, damage, winnings_in_words, with_values
from rollseal.systems.victory_pool_odds import Pool
from rollseal.values import Integer
from rollseal.wording.text import count, listing

MAX_SKILL_DICE = 5

Difficulty = Literal[
    "very-easy",
    "easy",
    "average",
    "tough",
    "challenging",
    "formidable",
    "heroic",
    "nearly-impossible",
]
_DIFFICULTIES: dict[Difficulty, int] = {
    "very-easy": 10,
    "easy": 15,
    "average": 20,
    "tough": 25,
    "challenging": 30,
    "formidable": 35,
    "heroic": 40,
    "nearly-impossible": 45,
}
_DIFFICULTY_CAPTIONS = {
    name: f"{name.replace('-', ' ').capitalize()} {total}" for name, total in _DIFFICULTIES.items()
}
_EXAMPLES: dict[Difficulty, str] = {
    "very-easy": "climb a ladder in a hurry",
    "easy": "follow fresh tracks in mud",
    "average": "pick a common lock",
    "tough": "talk past a wary guard",
    "challenging": "mend an engine under fire",
    "formidable": "forge a noble house's seal",
    "heroic": "land a ship with no power",
    "nearly-impossible": "hold a bridge against an army",
}

_State = tuple[Pool, int, int]
"""The dice, the Wyrd spent and the rerolls left."""


class Reroll(BaseChoice, frozen=True, tag="reroll"):
    """Replace one die, counted from 0. The new face stands."""

    die: Integer


class Explode(BaseChoice, frozen=True, tag="explode"):
    """Pay 1 Wyrd to add a d20 to a die that shows 20, counted from 0."""

    die: Integer


class VictoryPoolOutcome(BaseOutcome, frozen=True, kw_only=True, tag="victory-pool"):
    dice: tuple[tuple[Integer, ...], ...]
    total: Integer
    margin: Integer
    success: bool
    victory_points: Integer
    victory_dice: Integer
    wyrd_spent: Integer
    rerolls_left: Integer
    choices: tuple[Reroll | Explode | Accept, ...]


class VictoryPool(BaseCheck[VictoryPoolOutcome], frozen=True, kw_only=True, tag="victory-pool"):
    """Fading Suns house rule: a pool of d20 against a difficulty."""

    characteristic: Annotated[int, about(help="Added to the dice.", low=1, high=10, initial=5)]
    skill: Annotated[
        int, about(help="A die a level up to 5, then rerolls.", low=0, high=20, initial=5)
    ]
    difficulty: Annotated[
        Annotated[int, about(low=1, high=200)] | Difficulty,
        about(
            help="The total to reach.",
            named=_DIFFICULTY_CAPTIONS,
            examples=_EXAMPLES,
            initial="average",
            belongs_to="task",
        ),
    ]
    modifiers: VictoryModifiers = ()
    wyrd: Annotated[
        int,
        about("Wyrd to spend", "The most that this check may use.", low=0, high=20, points="Wyrd"),
    ] = 0
    extra_dice: Annotated[
        int,
        about(
            "Extra dice",
            "Bought first, at 1 Wyrd each.",
            low=0,
            high=10,
            costs="Wyrd",
            advanced=True,
        ),
    ] = 0
    combine: Annotated[
        Literal["highest", "sum"],
        about(
            "Count",
            "Count the best die, or add them all.",
            named={"highest": "The best die", "sum": "All the dice"},
            advanced=True,
        ),
    ] = "highest"
    scoring: Annotated[
        Literal["table", "direct"],
        about(
            "Victory points",
            "Victory points by table, or one to one.",
            named={"table": "By the table", "direct": "One to one"},
            advanced=True,
        ),
    ] = "table"
    auto: Annotated[
        bool, about("Choose for me", "Play the rerolls and explosions at once.", advanced=True)
    ] = False


def _size(check: VictoryPool) -> int:
    return max(min(check.skill, MAX_SKILL_DICE), 1) + check.extra_dice


def _rerolls(check: VictoryPool) -> int:
    return max(check.skill - MAX_SKILL_DICE, 0)


def _explosions(check: VictoryPool, wyrd_spent: int) -> int:
    return check.wyrd - wyrd_spent if check.skill else 0


def _bonus(check: VictoryPool) -> int:
    return check.characteristic + sum_modifiers(with_values(check.modifiers))


def _target(check: VictoryPool) -> int:
    return (
        _DIFFICULTIES[check.difficulty] if isinstance(check.difficulty, str) else check.difficulty
    )


def _winnings(check: VictoryPool, margin: int) -> tuple[int, int]:
    """The victory points and victory dice that a margin earns."""
    if margin < 0:
        return 0, 0
    dice = 0 if margin < 3 else max((margin - 1) // 3, 1)
    return max(margin if check.scoring == "direct" else dice, 1), dice


def _outcome(check: VictoryPool, pool: Pool, wyrd_spent: int, rerolls: int) -> VictoryPoolOutcome:
    sums = [sum(faces) for faces in pool]
    total = (sum(sums) if check.combine == "sum" else max(sums)) + _bonus(check)
    margin = total - _target(check)
    points, victory_dice = _winnings(check, margin)
    choices: list[Reroll | Explode] = []
    if rerolls:
        choices += [Reroll(i) for i, faces in enumerate(pool) if len(faces) == 1]
    if _explosions(check, wyrd_spent):
        choices += [Explode(i) for i, faces in enumerate(pool) if faces[-1] == 20]
    return VictoryPoolOutcome(
        dice=pool,
        total=total,
        margin=margin,
        success=margin >= 0,
        victory_points=points,
        victory_dice=victory_dice,
        wyrd_spent=wyrd_spent,
        rerolls_left=rerolls,
        choices=(*choices, Accept()) if choices else (),
    )


def _after(outcome: VictoryPoolOutcome, choice: BaseChoice, face: int) -> _State:
    assert isinstance(choice, Reroll | Explode)
    pool = list(outcome.dice)
    if isinstance(choice, Reroll):
        pool[choice.die] = (face,)
        return tuple(pool), outcome.wyrd_spent, outcome.rerolls_left - 1
    pool[choice.die] += (face,)
    return tuple(pool), outcome.wyrd_spent + 1, outcome.rerolls_left


def _first_states(check: VictoryPool) -> tuple[Mapping[_State, int], int]:
    """Stand-ins for all that the first step can give, with their ways, out of so many runs."""
    size, rerolls, spent = _size(check), _rerolls(check), check.extra_dice
    explosions, is_sum = _explosions(check, spent), check.combine == "sum"
    if (rerolls or explosions) and not check.auto:
        pools = victory_pool_odds.first_pools(size, rerolls or None, is_sum=is_sum)
        return {(pool, spent, rerolls): ways for pool, ways in pools.items()}, 20**size
    play = victory_pool_odds.summed if is_sum else victory_pool_odds.highest
    sums = play(size, rerolls, explosions)
    return {(((int(n or 0), 0),), spent, 0): ways for n, ways in sums.ways.items()}, sums.out_of


def _after_every_face(
    check: VictoryPool, outcome: VictoryPoolOutcome, choice: BaseChoice
) -> Mapping[_State, int]:
    """Stand-ins for all that a choice can give, with how many faces give each."""
    condensed = partial(victory_pool_odds.condensed, is_sum=check.combine == "sum")
    has_rerolls = bool(_rerolls(check))
    return Counter(
        (condensed(pool, rerolls if has_rerolls else None), spent, rerolls)
        for pool, spent, rerolls in (_after(outcome, choice, face) for face in range(1, 21))
    )


def _replaced(
    check: VictoryPool, outcome: VictoryPoolOutcome, steps: Sequence[Step]
) -> list[list[int]]:
    """For each die, the faces that its rerolls replaced."""
    drawn, size = [face for _, face in steps[0].dice], _size(check)
    shown = [[face] for face in drawn[:size]]
    if check.auto:
        for face in drawn[size : size + _rerolls(check) - outcome.rerolls_left]:
            min(shown, key=lambda faces: faces[-1]).append(face)
    for step in steps:
        if isinstance(step.choice, Reroll):
            shown[step.choice.die].append(step.dice[0][1])
    return [faces[:-1] for faces in shown]


def _chain(faces: Sequence[int], *, kept: bool) -> list[Die]:
    """A die, and those that its explosions added."""
    marks: tuple[Mark, ...] = () if kept else ("dropped",)
    exploded = [Die("d20", face, face, kept, ("exploded", *marks)) for face in faces[:-1]]
    return [*exploded, Die("d20", faces[-1], faces[-1], kept, marks)]


def _term(dice: Sequence[Die], label: str = "") -> Term:
    return Term(f"{len(dice)}d20", label, tuple(dice), sum(die.value for die in dice if die.kept))


@register
class VictoryPoolSystem(System[VictoryPool, VictoryPoolOutcome]):
    charted = ("victory_points",)

    def validate(self, check: VictoryPool) -> None:
        if check.extra_dice > check.wyrd:
            raise CheckError(
                f"check.extra_dice is {check.extra_dice}, but each costs 1 Wyrd, "
                f"so it must be at most wyrd, which is {check.wyrd}.",
                plain=f"Each extra die costs 1 Wyrd, and you have {check.wyrd} to spend.",
                field="check.extra_dice",
            )

    def start(self, check: VictoryPool, dice: Dice) -> VictoryPoolOutcome:
        pool = tuple((face,) for face in dice.draw_many(_size(check), 20))
        outcome = _outcome(check, pool, check.extra_dice, _rerolls(check))
        return self._play_automatically(check, outcome, dice) if check.auto else outcome

    def advance(
        self, check: VictoryPool, outcome: VictoryPoolOutcome, choice: BaseChoice, dice: Dice
    ) -> VictoryPoolOutcome:
        return _outcome(check, *_after(outcome, choice, dice.draw(20)))

    def _play_automatically(
        self, check: VictoryPool, outcome: VictoryPoolOutcome, dice: Dice
    ) -> VictoryPoolOutcome:
        """The outcome after automatic play: all the rerolls that help, then all the explosions."""
        good_enough = 11 if check.combine == "sum" else 20
        while outcome.rerolls_left and (lowest := min(outcome.dice))[0] < good_enough:
            outcome = self.advance(check, outcome, Reroll(outcome.dice.index(lowest)), dice)
        while explosions := [each for each in outcome.choices if isinstance(each, Explode)]:
            outcome = self.advance(check, outcome, self._best(outcome, explosions), dice)
        return replace(outcome, choices=())

    def _best(self, outcome: VictoryPoolOutcome, choices: Sequence[Any]) -> BaseChoice:
        """The lowest die is rerolled, and the greatest exploded. Ties go to the first."""
        pick = min if isinstance(choices[0], Reroll) else max
        best: BaseChoice = pick(choices, key=lambda choice: sum(outcome.dice[choice.die]))
        return best

    def spent(self, check: VictoryPool, outcome: VictoryPoolOutcome) -> Mapping[str, int]:
        return {"Wyrd": outcome.wyrd_spent} if outcome.wyrd_spent else {}

    def left(self, check: VictoryPool, outcome: VictoryPoolOutcome) -> Mapping[str, int]:
        return {"Rerolls": outcome.rerolls_left}

    def follow_ups(self, check: VictoryPool, outcome: VictoryPoolOutcome) -> list[FollowUp]:
        return [damage(outcome.victory_dice)] if outcome.success else []

    def describe(self, check: VictoryPool, outcome: VictoryPoolOutcome) -> str:
        contest = f"Total {outcome.total} against {_target(check)}"
        if not outcome.success:
            return f"{contest}: a failure by {-outcome.margin}."
        winnings = winnings_in_words(outcome.victory_points, outcome.victory_dice)
        return f"{contest}: a success, worth {winnings}."

    def caption(self, outcome: VictoryPoolOutcome, choice: BaseChoice) -> str:
        assert isinstance(choice, Reroll | Explode)
        if isinstance(choice, Explode):
            return f"Explode die {choice.die + 1} for 1 Wyrd"
        return f"Reroll die {choice.die + 1} (the {outcome.dice[choice.die][0]})"

    def terms(
        self, check: VictoryPool, outcome: VictoryPoolOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        """Explosions stand apart, so that the die which a choice calls the third is the third."""
        best = outcome.dice.index(max(outcome.dice, key=sum))
        firsts, explosions, replaced = [], [], _replaced(check, outcome, steps)
        for index, faces in enumerate(outcome.dice):
            first, *added = _chain(faces, kept=check.combine == "sum" or index == best)
            firsts.append(replace(first, replaced=tuple(replaced[index])))
            if added:
                explosions.append(_term(added, f"added to die {index + 1}"))
        return (_term(firsts), *explosions)

    def explain(
        self, check: VictoryPool, outcome: VictoryPoolOutcome, steps: Sequence[Step]
    ) -> list[str]:
        pool = listing("+".join(map(str, faces)) for faces in outcome.dice)
        counted = "together they make" if check.combine == "sum" else "the best is"
        modifiers = modifiers_in_words(with_values(check.modifiers))
        additions = listing([f"characteristic {check.characteristic:+}", *modifiers])
        played = " after automatic rerolls and explosions" if check.auto else ""
        return [
            f"With skill {check.skill}, the dice stand at {pool}{played}; "
            f"{counted} {outcome.total - _bonus(check)}.",
            f"Adding {additions} gives {outcome.total}.",
            f"{outcome.wyrd_spent} of {check.wyrd} Wyrd spent, "
            f"and {count(outcome.rerolls_left, 'reroll')} left.",
        ]

    def shortcut(
        self, check: VictoryPool, outcome: VictoryPoolOutcome | None, choice: BaseChoice | None
    ) -> Iterable[tuple[VictoryPoolOutcome, Fraction]]:
        if outcome and choice:
            states, runs = _after_every_face(check, outcome, choice), 20
        else:
            states, runs = _first_states(check)
        return ((_outcome(check, *state), Fraction(ways, runs)) for state, ways in states.items())

    def shortcut_ignores(self, check: VictoryPool) -> list[str]:
        unsure = {
            "dice": True,
            "choices": _rerolls(check) and not check.auto,
            "wyrd_spent": _explosions(check, check.extra_dice) and check.auto,
            "rerolls_left": _rerolls(check) and check.auto,
        }
        return [name for name, is_unsure in unsure.items() if is_unsure]

    def _unattended(self, check: VictoryPool) -> VictoryPool:
        return replace(check, auto=True)

    def likelihood(self, odds: Odds, outcome: VictoryPoolOutcome) -> str:
        return f"{total_or_more(odds, outcome.total)} That is with all rerolls and Wyrd used."
